from django.contrib import admin
from django.urls import include, path
from django.utils.module_loading import autodiscover_modules
from django.views.generic import RedirectView

from labsys.views.chart_library import chart_library
from labsys.views.health import healthz
from specimens.web.api import router

autodiscover_modules("api")

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz, name="healthz"),
    path("charts.js", chart_library, name="chart_library"),
    path("admin/", admin.site.urls),
    path("api/v1/", include(router.urls)),
    path("api/v1/", include("labsys.api.docs")),
]
