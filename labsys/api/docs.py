"""The API's OpenAPI schema and its reference page, both for people who are signed in."""

from django.contrib import admin
from django.views.decorators.http import require_safe
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.permissions import IsAuthenticated

schema = SpectacularAPIView.as_view(
    permission_classes=[IsAuthenticated], renderer_classes=[OpenApiJsonRenderer]
)
reference = admin.site.admin_view(require_safe(SpectacularSwaggerView.as_view(url_name="api_schema")))
