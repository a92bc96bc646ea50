from typing import Any

from django.contrib import admin

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.people import User
from specimens.services import sets
from specimens.web.admin import RecordAdmin


@admin.register(CreepMethod)
class MethodAdmin(RecordAdmin):
    list_display = ["name", "schedule", "min_r2", "min_test_days", "replicates"]


@admin.register(LoadLevel)
class LoadLevelAdmin(RecordAdmin):
    when_empty = "Load levels are made when specimens are registered."
    list_display = ["__str__", "project", "weights_kg", "plate_kg"]
    list_select_related = ["project"]


@admin.register(CreepTest)
class CreepTestAdmin(RecordAdmin):
    """Reached from the specimen's page."""

    list_display = ["specimen", "state", "rig", "loaded_at"]
    list_select_related = ["specimen"]
    readonly_fields = ["specimen", "loaded_at"]

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if obj and "load_level" in form.base_fields:  # Other projects' loads have the same names.
            form.base_fields["load_level"].queryset = obj.specimen.project.load_levels.all()
        return form

    def warnings_for(self, user: User, record: CreepTest, changed: set[str]) -> list[str]:
        doubts, thickness_mm = [], record.specimen.thickness_mm
        if changed & {"rig", "room"} and record.next_due_at:
            doubts.append(sets.rig_warning(user=user, test=record))
        if "limit_mm" in changed and thickness_mm and (record.limit_mm or 0) > thickness_mm:
            doubts.append(f"The compression limit is more than the thickness of {thickness_mm:g} mm.")
        return doubts

    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return False
