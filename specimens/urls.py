"""The routes of this app. `labsys.urls` puts its pages under admin/ and its resources under api/v1/.

A page names the lowest role that may open it. A resource takes its roles from the `access` of its model.
Clients get only the routes that `specimens.sharing` lists as well.
"""

from django.views.decorators.http import require_POST
from rest_framework.routers import SimpleRouter

from specimens.access import Role
from specimens.api.authorisations import AuthorisationViewSet
from specimens.api.casting import CastingViewSet, MeasuringViewSet, PlannedTestViewSet
from specimens.api.climate import ClimateViewSet, ExcursionViewSet, RoomViewSet
from specimens.api.conformity import ConformityViewSet
from specimens.api.creep import CreepTestViewSet, LoadLevelViewSet, MethodViewSet
from specimens.api.creep_results import CreepResultViewSet
from specimens.api.events import EventViewSet, GaugeSettingViewSet
from specimens.api.imports import ImportViewSet, MappingViewSet
from specimens.api.instruments import CalibrationViewSet, InstrumentViewSet
from specimens.api.jobs import JobViewSet
from specimens.api.mixes import MaterialViewSet, MixViewSet
from specimens.api.notes import NoteViewSet
from specimens.api.people import AccessChangeViewSet, LabViewSet, PersonViewSet
from specimens.api.projects import ProjectViewSet
from specimens.api.properties import (
    BarSetupViewSet,
    BreakingMethodViewSet,
    FiguresViewSet,
    PropertyViewSet,
    SpecificationViewSet,
)
from specimens.api.readings import ReadingViewSet
from specimens.api.results import MeasurementViewSet, ResultViewSet
from specimens.api.samples import PresetViewSet, ProjectSpecificationViewSet, SampleViewSet
from specimens.api.specimens import SetViewSet, SpecimenViewSet
from specimens.views import (
    audit,
    booking,
    casting,
    climate,
    crushing,
    due,
    events,
    imports,
    instruments,
    jobs,
    labels,
    mixes,
    notes,
    readings,
    recipes,
    registration,
    result_entry,
    results,
    round,
    samples,
    tokens,
)
from specimens.web.pages import page

pages = [
    page("audit/", audit.lab_audit, Role.MANAGER),
    page("specimen/<int:pk>/audit/", audit.specimen_audit, Role.TECHNICIAN),
    page("book/", booking.book_samples, Role.TECHNICIAN),
    page("sample/<int:pk>/remove/", samples.remove_sample, Role.TECHNICIAN),
    page("cast/", casting.cast, Role.TECHNICIAN),
    page("set/<int:pk>/measure/", casting.measure_set, Role.TECHNICIAN),
    page("set/<int:pk>/plan/", casting.change_plan, Role.TECHNICIAN),
    page("room/<int:pk>/", climate.room_page, Role.TECHNICIAN),
    page("room/<int:pk>/place/", require_POST(climate.place_tests), Role.TECHNICIAN),
    page("room/<int:pk>/chart/<slug:quantity>/", climate.climate_chart, Role.TECHNICIAN),
    page("climate/<int:pk>/void/", climate.void_climate, Role.TECHNICIAN),
    page("due/", due.due_list, Role.TECHNICIAN),
    page("specimen/<int:pk>/event/<slug:kind>/", events.record_event, Role.TECHNICIAN),
    page("events/<slug:kind>/", events.record_events, Role.TECHNICIAN),
    page("event/<int:pk>/undo/", events.undo_event, Role.TECHNICIAN),
    page("specimen/<int:pk>/gauge/", events.correct_first_gauge, Role.TECHNICIAN),
    page("import/", imports.import_file, Role.TECHNICIAN),
    page("import/<int:pk>/", imports.import_page, Role.TECHNICIAN),
    page("import/<int:pk>/progress/", imports.import_progress, Role.TECHNICIAN),
    page("import/<int:pk>/void/", imports.void_import, Role.TECHNICIAN),
    page("import/<int:pk>/file/", imports.imported_file, Role.TECHNICIAN),
    page("import/samples/<slug:kind>.csv", imports.import_sample, Role.TECHNICIAN),
    page("import/mappings/<int:pk>/delete/", require_POST(imports.delete_mapping), Role.TECHNICIAN),
    page("calibration/<int:pk>/file/", instruments.calibration_file, Role.TECHNICIAN),
    page("job/<int:pk>/settle/", require_POST(jobs.settle_job), Role.MANAGER),
    page("labels/", labels.sample_labels, Role.TECHNICIAN),
    page("set/<int:pk>/labels/", labels.set_labels, Role.TECHNICIAN),
    page("specimen/<int:pk>/label/", labels.specimen_label, Role.TECHNICIAN),
    page("s/<int:pk>/", labels.scanned, Role.CLIENT),
    page("mix/<int:pk>/batch/", mixes.batch_sheet, Role.CLIENT),
    page("specimen/<int:pk>/note/", notes.add_note, Role.TECHNICIAN),
    page("note/<int:pk>/share/", require_POST(notes.share_note), Role.TECHNICIAN),
    page("note/<int:pk>/withdraw/", notes.withdraw_note, Role.TECHNICIAN),
    page("note/<int:pk>/photo/", notes.note_photo, Role.CLIENT),
    page("specimen/<int:pk>/readings/", readings.all_readings, Role.CLIENT),
    page("specimen/<int:pk>/log/", readings.log_reading, Role.TECHNICIAN),
    page("reading/<int:pk>/correct/", readings.correct_reading, Role.TECHNICIAN),
    page("reading/<int:pk>/void/", readings.void_reading, Role.TECHNICIAN),
    page("mix/new/", recipes.new_mix, Role.TECHNICIAN),
    page("mix/<int:pk>/edit/", recipes.edit_mix, Role.TECHNICIAN),
    page("mix/series/", recipes.new_series, Role.TECHNICIAN),
    page("register/", registration.register_sets, Role.TECHNICIAN),
    page("set/<int:pk>/start/", registration.start_tests, Role.TECHNICIAN),
    page("set/<int:pk>/test/<slug:key>/", result_entry.enter_results, Role.TECHNICIAN),
    page("result/<int:pk>/correct/", result_entry.correct_result, Role.TECHNICIAN),
    page("result/<int:pk>/adjust/", result_entry.adjust_result, Role.TECHNICIAN),
    page("result/<int:pk>/void/", result_entry.void_result, Role.TECHNICIAN),
    page("result/<int:pk>/", results.result_page, Role.CLIENT),
    page("result/<int:pk>/file/", results.result_file, Role.CLIENT),
    page("round/check/", round.check_reading, Role.TECHNICIAN),
    page("today/check/", crushing.check_crushing, Role.TECHNICIAN),
    page("today/find/", crushing.find_specimen, Role.TECHNICIAN),
    page("tokens/", tokens.api_tokens, Role.CLIENT),
    page("tokens/<int:pk>/revoke/", require_POST(tokens.revoke_token), Role.CLIENT),
]

router = SimpleRouter()
router.register("access-changes", AccessChangeViewSet, "access-changes")
router.register("authorisations", AuthorisationViewSet, "authorisations")
router.register("sets", CastingViewSet, "casting")
router.register("specimens", MeasuringViewSet, "measuring")
router.register("planned-tests", PlannedTestViewSet, "planned-tests")
router.register("rooms", RoomViewSet, "rooms")
router.register("climate", ClimateViewSet, "climate")
router.register("excursions", ExcursionViewSet, "excursions")
router.register("creep-methods", MethodViewSet, "creep-methods")
router.register("load-levels", LoadLevelViewSet, "load-levels")
router.register("creep-tests", CreepTestViewSet, "creep-tests")
router.register("sets", CreepResultViewSet, "creep-results")
router.register("events", EventViewSet, "events")
router.register("gauge-settings", GaugeSettingViewSet, "gauge-settings")
router.register("imports", ImportViewSet, "imports")
router.register("import-mappings", MappingViewSet, "import-mappings")
router.register("instruments", InstrumentViewSet, "instruments")
router.register("calibrations", CalibrationViewSet, "calibrations")
router.register("jobs", JobViewSet, "jobs")
router.register("materials", MaterialViewSet, "materials")
router.register("mixes", MixViewSet, "mixes")
router.register("notes", NoteViewSet, "notes")
router.register("people", PersonViewSet, "people")
router.register("lab", LabViewSet, "lab")
router.register("projects", ConformityViewSet, "project-conformity")
router.register("projects", ProjectViewSet, "projects")
router.register("properties", PropertyViewSet, "properties")
router.register("test-methods", BreakingMethodViewSet, "test-methods")
router.register("specifications", SpecificationViewSet, "specifications")
router.register("bar-setups", BarSetupViewSet, "bar-setups")
router.register("sets", FiguresViewSet, "set-figures")
router.register("readings", ReadingViewSet, "readings")
router.register("results", ResultViewSet, "results")
router.register("measurements", MeasurementViewSet, "measurements")
router.register("presets", PresetViewSet, "presets")
router.register("project-limits", ProjectSpecificationViewSet, "project-limits")
router.register("samples", SampleViewSet, "samples")
router.register("sets", SetViewSet, "sets")
router.register("specimens", SpecimenViewSet, "specimens")
