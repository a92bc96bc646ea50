"""The sidebar's menu: its groups, and in each the URL names with their labels."""

from functools import cache
from typing import Any

from django.urls import resolve, reverse

from specimens import sharing
from specimens.breaking.offers import offered_kinds
from specimens.models.projects import Lab

MENU = {
    # In the order of a day's work.
    "Today": {
        "book_samples": "Book samples",
        "todays_tests": "Today's tests",
        "reading_round": "Reading round",
        "due_list": "Due list",
        "import_file": "Import a file",
        "draft_certificates": "Draft certificates",
        "approve_reports": "Approve reports",
    },
    "Records": {
        "specimens_project_changelist": "Projects",
        "specimens_sample_changelist": "Samples",
        "specimens_specimenset_changelist": "Sets",
        "specimens_specimen_changelist": "Specimens",
        "specimens_result_changelist": "Test results",
        "labsys_report_changelist": "Reports",
        "lab_audit": "Audit",
    },
    "Creep": {
        "register_sets": "Register for creep",
        "rigs": "Creep rigs",
        "specimens_room_changelist": "Rooms and climate",
        "product_list": "Creep products",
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
        "specimens_projectspecification_changelist": "Project limits",
        "specimens_preset_changelist": "Booking presets",
        "specimens_material_changelist": "Materials",
        "specimens_instrument_changelist": "Instruments",
        "specimens_breakingmethod_changelist": "Test methods",
        "specimens_property_changelist": "Properties",
        "specimens_creepmethod_changelist": "Creep methods",
        "specimens_loadlevel_changelist": "Load levels",
        "specimens_user_changelist": "People",
        "specimens_authorisation_changelist": "Authorisations",
        "specimens_lab_changelist": "Lab details",
        "lab_status": "Lab status",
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
FOR_CREEP = {
    *MENU["Creep"],
    *("reading_round", "creep_model", "specimens_creepmethod_changelist", "specimens_loadlevel_changelist"),
}
FOR_OTHER_TESTS = {
    *MENU["Mixes"],
    *("book_samples", "draft_certificates", "property_models", "specimens_breakingmethod_changelist"),
    *("specimens_preset_changelist", "specimens_projectspecification_changelist"),
}


def menu_for(request: Any, lab: Lab) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return each group with the labels and URLs of the pages that this user may open, and the lab uses."""
    groups: dict[str, list[tuple[str, str]]] = {}
    unused = _unused_in(lab)
    for group, labels in (MENU if request.user.is_technician else CLIENT_MENU).items():
        for name, label in labels.items():
            url, view = _page_named(name)
            if name not in unused and _has_role(request, view) and sharing.is_open_to(request.user, name):
                groups.setdefault(group, []).append((label, url))
    return list(groups.items())


def _unused_in(lab: Lab) -> set[str]:
    if lab.does("compression"):
        unused = set()
    else:
        unused = {"todays_tests"} if offered_kinds() else {"todays_tests", *FOR_OTHER_TESTS}
    return unused if lab.does_creep else unused | FOR_CREEP


@cache
def _page_named(name: str) -> tuple[str, Any]:
    url = reverse(f"admin:{name}")
    return url, resolve(url).func


def _has_role(request: Any, view: Any) -> bool:
    if hasattr(view, "model_admin"):
        return view.model_admin.has_view_permission(request)
    return request.user.is_at_least(view.role)
