from django.contrib.admin.apps import AdminConfig
from django.utils.module_loading import autodiscover_modules


class SiteConfig(AdminConfig):
    default_site = "labsys.site.LabSite"

    def ready(self) -> None:
        super().ready()
        autodiscover_modules("jobs")
