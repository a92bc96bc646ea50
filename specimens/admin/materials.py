from typing import Any

from django.contrib import admin

from specimens.models.materials import Material
from specimens.web.admin import RecordAdmin, ScopedFilter
from specimens.web.pages import Menu

COST = "cost_per_kg"


@admin.register(Material)
class MaterialAdmin(RecordAdmin):
    menu = Menu("Set-up", 20, "Materials")
    when_empty = "Add the products that you test, and the ingredients of your mixes."
    list_display = ["name", "kind", "family", "density_kg_m3", "particle_size"]
    list_filter = ["kind", ("project", ScopedFilter)]
    search_fields = ["name", "family"]

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        return [
            name for name in super().get_fields(request, obj) if name != COST or request.user.is_technician
        ]
