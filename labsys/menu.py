"""The sidebar's menu: its groups, and in each the URL names with their labels."""

from typing import Any

from django.urls import resolve, reverse

from specimens import sharing

MENU = {
    "Bench": {
        "todays_tests": "Today's tests",
        "book_samples": "Book samples",
        "reading_round": "Reading round",
        "due_list": "Due list",
        "register_sets": "Register for creep",
        "rigs": "Creep rigs",
        "specimens_room_changelist": "Rooms and climate",
        "import_file": "Import a file",
    },
    "Results": {
        "specimens_sample_changelist": "Samples",
        "specimens_specimen_changelist": "Specimens",
        "specimens_specimenset_changelist": "Sets",
        "product_list": "Creep products",
        "draft_certificates": "Draft certificates",
        "approve_reports": "Approve reports",
        "labsys_report_changelist": "Reports",
        "specimens_result_changelist": "Test results",
        "lab_audit": "Audit",
    },
    "Mixes": {
        "specimens_mixdesign_changelist": "Mix designs",
        "cast": "Cast or register",
        "what_if": "What-if",
        "propose": "Propose a mix",
    },
    "Models": {
        "creep_model": "Creep model",
        "property_models": "Mix models",
    },
    "Set-up": {
        "specimens_project_changelist": "Projects",
        "specimens_projectspecification_changelist": "Project limits",
        "specimens_preset_changelist": "Booking presets",
        "specimens_material_changelist": "Materials",
        "specimens_instrument_changelist": "Instruments",
        "specimens_creepmethod_changelist": "Creep methods",
        "specimens_breakingmethod_changelist": "Test methods",
        "specimens_property_changelist": "Properties",
        "specimens_loadlevel_changelist": "Load levels",
        "specimens_user_changelist": "People",
        "specimens_lab_changelist": "Lab details",
        "specimens_job_changelist": "Background jobs",
        "api_tokens": "API tokens",
    },
}
CLIENT_MENU = {
    "Your tests": {
        "labsys_report_changelist": "Reports",
        "specimens_specimen_changelist": "Specimens",
        "specimens_result_changelist": "Test results",
        "api_tokens": "API tokens",
    },
}


def menu_for(request: Any) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return each group with the labels and URLs of the pages that this user may open."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for group, labels in (MENU if request.user.is_technician else CLIENT_MENU).items():
        for name, label in labels.items():
            url = reverse(f"admin:{name}")
            if _has_role(request, resolve(url).func) and sharing.is_open_to(request.user, name):
                groups.setdefault(group, []).append((label, url))
    return list(groups.items())


def _has_role(request: Any, view: Any) -> bool:
    if hasattr(view, "model_admin"):
        return view.model_admin.has_view_permission(request)
    return request.user.is_at_least(view.role)
