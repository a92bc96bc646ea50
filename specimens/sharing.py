"""What clients may see: an allowlist of routes, panels and API fields. Whatever is not listed is for staff.

A client sees the progress of their specimens, shared notes and approved reports. Where a manager has turned
on provisional results for a project, they also see its figures, marked as provisional. Staff's notes and
reasons are on neither list.
"""

from typing import Any, NamedTuple

from django.core.exceptions import PermissionDenied


class Resource(NamedTuple):
    fields: str
    filters: str = ""
    """The allowed filters. Only progress resources list them, as a filter could reveal a hidden field."""


PROGRESS_PAGES = {
    *("login", "logout", "password_change", "password_change_done", "signed_in", "jsi18n", "catch_all_view"),
    *("own_sign_in", "set_up_second_factor", "provider_confirm"),
    *("index", "app_list", "search", "scanned", "specimen_page", "set_page", "note_photo", "export_list"),
    *("sample_page", "specimens_specimen_changelist"),
    *("labsys_report_changelist", "labsys_report_change", "report_page", "report_file", "report_pdf"),
    *("api_tokens", "revoke_token", "api_docs", "api-root", "reports-pdf", "notes-photo"),
}
PROGRESS_PANELS = {"reports_of_sample", "specimen_notes"}
PROGRESS_RESOURCES = {
    "projects": Resource(
        "id code name client client_address learn_from provisional_results", "code client q"
    ),
    "materials": Resource("id name project kind family", "name project kind family q"),
    "samples": Resource(
        "id code project material mix cast_at reference place sampled_by sampled_at received_on "
        "strength_class simulated sets specimens",
        "code project reference material mix strength_class simulated q",
    ),
    "sets": Resource(
        "id code sample project material mix cast_at curing source simulated",
        "code sample project material mix simulated q",
    ),
    "specimens": Resource("id code project set simulated", "code project set set__material set__mix data"),
    "planned-tests": Resource(
        "id specimen kind age_days due_at done simulated",
        "project set specimen specimen__set specimen__project kind done due_at__lte due_at__gte",
    ),
    "creep-tests": Resource(
        "id specimen is_past loaded_at ended_at last_read_at",
        "project set specimen specimen__code specimen__project",
    ),
    "notes": Resource(
        "id specimen text photo_name shared entered_at entered_by", "project set specimen specimen__code"
    ),
    "reports": Resource(
        "id number revision replaces correction project sets title deviations with_opinion simulated state "
        "author drawn_up_at approved_by approved_at sha256 merged_into kind sample interim approver_title "
        "with_allowable_stress compared_with",
        "number project state set sample q",
    ),
}

PROVISIONAL_PAGES = {
    *("specimen_chart", "all_readings", "compare", "result_page", "result_file", "mix_page", "batch_sheet"),
    *("specimens_result_changelist", "specimens_result_change"),
    *("export_curve", "export_readings", "export_results", "readings-export-csv", "results-file"),
    *("product_list", "product_page", "product_comparison"),
    # These answer with figures that are worked out, and hold nothing that staff typed.
    *("forecasts-forecast", "creep-results-creep-result", "mixes-batch"),
    *("set-figures-figures", "set-figures-verdict", "products-allowable-stress", "products-comparison"),
}
PROVISIONAL_PANELS = {
    "early_estimate",
    *("forecast", "specimen_results", "specimen_predictions", "latest_readings", "room_climate", "details"),
    *("creep_tests", "cast_specimens", "creep_result", "set_results", "set_predictions", "comparisons"),
    *("recipe", "mix_results", "mix_sets", "calibration_faults", "set_calibration_faults"),
}
PROVISIONAL_RESOURCES = {
    "readings": Resource(
        "id specimen observed_at elapsed_days deformation_mm strain_pct value_mm from_gauge state corrects"
    ),
    "results": Resource(
        "id specimen simulated kind number tested_at age_days inputs method_name limits file "
        "outcome state corrects past source"
    ),
    "measurements": Resource(
        "result specimen simulated past property value unit reported lower_bound flagged age_days "
        "nominal_age_days"
    ),
    "predictions": Resource("specimen computed_at stale planned surprises"),
    "early-estimates": Resource(
        "sample computed_at stale age_days early_mpa cement_class en1992_mpa ml_mpa lower_mpa upper_mpa "
        "uses_recipe simulated set limit_age_days expected_mpa at_least_mpa at_most_mpa "
        "chance will_probably_miss"
    ),
    "specifications": Resource("id set property age_days min_mean min_single max_mean max_single"),
    "properties": Resource("id key name unit step"),
    "mixes": Resource(
        "id name project revision is_batch original components conditions co2_kg_per_kg density_kg_m3"
    ),
}
STAFF_COLUMNS = {"Note", "Remarks", "Instrument"}
"""The columns that are left out of a client's exported sheets."""


def require_shared(request: Any, name: str) -> None:
    """Refuse a client a route or resource that is not listed. Every page and API request passes here."""
    if not is_open_to(request.user, name):
        raise PermissionDenied(
            "This is for the lab's staff. You can see the progress of your specimens, and approved reports."
        )
    if name in PROVISIONAL_PAGES or name in PROVISIONAL_RESOURCES:
        show_provisional(request)


def is_open_to(user: Any, name: str) -> bool:
    """Return whether the allowlist lets this user in. Each view also checks the role that it needs."""
    if user.is_technician or name in PROGRESS_PAGES or name in PROGRESS_RESOURCES:
        return True
    return (name in PROVISIONAL_PAGES or name in PROVISIONAL_RESOURCES) and bool(provisional_projects(user))


def provisional_projects(user: Any) -> list[int]:
    """Return the ids of the projects whose unapproved figures this client may see."""
    return list(user.projects.filter(provisional_results=True).order_by().values_list("pk", flat=True))


def show_provisional(request: Any) -> None:
    """Limit a client's request to the projects with provisional results, and mark it as provisional."""
    if not request.user.is_technician:
        request.user.project_ids = provisional_projects(request.user)
        request.provisional = True


def is_provisional(request: Any) -> bool:
    return getattr(request, "provisional", False)


def shows_panel(request: Any, name: str) -> bool:
    if request.user.is_technician or name in PROGRESS_PANELS:
        return True
    return name in PROVISIONAL_PANELS and is_provisional(request)
