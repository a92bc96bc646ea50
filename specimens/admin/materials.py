from typing import Any

from django.contrib import admin
from django.http import HttpResponse

from specimens.access import Role, require_role
from specimens.models.materials import Material
from specimens.web.admin import RecordAdmin, ScopedFilter
from specimens.web.pages import Menu

COST = "cost_per_kg"


@admin.register(Material)
class MaterialAdmin(RecordAdmin):
    """A client sees no cost: not on the form, in the history, or by filtering the list."""

    menu = Menu("Set-up", 20, "Materials")
    when_empty = "Add the products that you test, and the ingredients of your mixes."
    list_display = ["name", "kind", "family", "density_kg_m3", "particle_size"]
    list_filter = ["kind", ("project", ScopedFilter)]
    search_fields = ["name", "family"]

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        return [
            name for name in super().get_fields(request, obj) if name != COST or request.user.is_technician
        ]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return COST not in lookup and super().lookup_allowed(lookup, value, request)

    def history_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        require_role(request.user, Role.TECHNICIAN)
        return super().history_view(request, object_id, extra_context)
