from django.contrib.admin.apps import SimpleAdminConfig


class SiteConfig(SimpleAdminConfig):
    """The admin without autodiscovery at start-up. `labsys.urls` loads the lists, so a worker never does."""

    default_site = "labsys.site.LabSite"
