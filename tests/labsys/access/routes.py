"""Every route of the site, and the least role that may use it. Written from the manual, not from the code."""

import re
from typing import NamedTuple

from django.urls import URLResolver, get_resolver

# An insider is a client of a project with provisional results.
RANKS = ["stranger", "client", "insider", "technician", "manager", "administrator", "nobody"]

# Each line: least role to read, least role to write, the record that the id names (or -), and routes.
PAGES = """
stranger   stranger   -          healthz chart_library login
stranger   stranger   -          enter_code forgot_password choose_password provider_sign_in provider_return
client     client     -          own_sign_in set_up_second_factor provider_confirm
client     client     -          / index app_list jsi18n logout password_change password_change_done search
client     client     -          api_tokens revoke_token export_list
insider    insider    -          compare export_results export_readings
client     client     -          api-root api_schema api_docs catch_all_view signed_in
client     client     specimen   specimen_page scanned
insider    insider    -          product_list
insider    insider    material   product_page product_comparison
insider    insider    specimen   specimen_chart all_readings export_curve
technician technician specimen   specimen_changes
client     client     cylinder   specimen_page
client     client     sample     sample_page
client     client     set        set_page
client     client     casting    set_page
insider    insider    mix        mix_page batch_sheet
insider    insider    sharedmix  mix_page
client     client     note       note_photo
insider    insider    result     result_page
insider    insider    shot       result_page result_file
client     client     report     report_page report_file report_pdf
technician technician -          reading_round check_reading due_list export_due register_sets cast new_mix
technician technician -          new_series import_file import_sample record_events
technician technician -          todays_tests check_crushing find_specimen
technician technician specimen   log_reading record_event correct_first_gauge add_note specimen_label
technician technician specimen   specimen_audit export_specimen_audit
technician technician set        start_tests set_labels draft_report
technician technician casting    measure_set change_plan enter_results
technician technician -          book_samples sample_labels
technician technician sample     remove_sample
technician technician project    project_page draft_conformity_report
technician technician mix        edit_mix
technician technician reading    correct_reading void_reading
technician technician event      undo_event
technician technician note       withdraw_note share_note
technician technician shot       correct_result adjust_result void_result
technician technician report     revise_report report_mails send_report
technician technician sample     draft_certificate
technician technician -          draft_certificates
manager    manager    -          approve_reports
technician technician draft      edit_report submit_report discard_report
technician technician import     import_page import_progress imported_file void_import
technician technician mapping    delete_mapping
technician technician room       room_page place_tests climate_chart export_climate
technician technician climate    void_climate
technician technician instrument instrument_page
technician technician bar        instrument_page
technician technician calibration calibration_file
manager    manager    -          lab_audit export_audit creep_model steer_version steer_work property_models
manager    manager    -          rigs what_if propose mix_answer make_proposed_mix study_chart
manager    manager    property   property_model property_study
manager    manager    specimen   specimen_as_of
manager    manager    draft      approve_report reject_report
manager    manager    job        settle_job
administrator administrator -    lab_status back_up_now
administrator administrator user person_sign_in
"""
# A list stands for its pages: to list, open, add, change, delete, and see the history.
LISTS = """
technician technician specimen       specimen
technician technician set            specimenset
technician technician sample         sample
technician manager    preset         preset
technician technician limits         projectspecification
technician technician test           creeptest
technician technician loadlevel      loadlevel
technician technician material       material
technician technician mix            mixdesign
technician technician specification  specification
insider    nobody     result         result
client     nobody     report         report
technician manager    project        project
technician manager    creepmethod    creepmethod
technician manager    breakingmethod breakingmethod
technician manager    property       property
technician manager    authorisation  authorisation
technician technician room           room
technician technician instrument     instrument
technician technician calibration    calibration
technician technician barsetup       barsetup
manager    nobody     job            job
manager    administrator user        user
administrator administrator lab      lab
"""
# A resource stands for its list, its records and their history.
RESOURCES = """
client     technician specimen       specimens
client     technician set            sets
client     technician test           creep-tests
technician technician loadlevel      load-levels
insider    technician reading        readings
technician technician gauge          gauge-settings
technician technician event          events
client     technician note           notes
client     technician material       materials
insider    technician mix            mixes
client     technician sample         samples
technician manager    preset         presets
technician technician limits         project-limits
client     technician plan           planned-tests
insider    technician result         results
insider    technician specification  specifications
client     technician report         reports
insider    nobody     measurement    measurements
insider    nobody     prediction     predictions
insider    nobody     early_estimate early-estimates
client     manager    project        projects
technician manager    creepmethod    creep-methods
technician manager    breakingmethod test-methods
insider    manager    property       properties
technician manager    authorisation  authorisations
technician technician import         imports
technician technician mapping        import-mappings
technician technician room           rooms
technician technician climate        climate excursions
technician technician instrument     instruments
technician technician calibration    calibrations
technician technician barsetup       bar-setups
manager    nobody     job            jobs
manager    nobody     user           people
manager    manager    -              models model-decisions creep-comparisons property-studies
manager    manager    -              what-ifs proposals
manager    nobody     -              access-changes
administrator administrator lab      lab
"""
ACTIONS = """
insider    technician -        readings-export-csv
technician technician -        casting-cast mixes-series events-several
insider    technician specimen forecasts-forecast
technician technician specimen measuring-measure
insider    technician material products-allowable-stress products-comparison
insider    technician set      creep-results-creep-result
insider    technician casting  set-figures-figures set-figures-verdict
technician manager    project  project-conformity-conformity
technician technician casting  casting-planned-age
technician technician test     creep-tests-start
technician technician reading  readings-correct readings-void
technician technician event    events-undo
client     technician note     notes-photo
technician technician note     notes-withdraw notes-share
insider    technician mix      mixes-batch
insider    technician shot     results-file
technician technician shot     results-answer results-correct results-void
client     technician report   reports-pdf
technician technician report   reports-revise reports-send
technician technician -        reports-certificate
technician technician draft    reports-review reports-submit
technician technician import   imports-file imports-rows imports-answer imports-confirm imports-retry
technician technician import   imports-void imports-void-preview imports-mapping
technician technician climate  climate-void
technician technician calibration calibrations-file
manager    manager    draft    reports-approve reports-reject
manager    manager    specimen forecasts-as-of forecasts-paper-models
manager    manager    -        models-jobs models-start models-pin models-unpin models-rebuild
manager    manager    -        models-roll-back proposals-mix
"""
# Where a list's page differs from the rest: to read, and to write.
EXCEPTIONS = {
    **dict.fromkeys(
        ["creeptest_add", "calibration_delete", "property_delete", "user_delete", "lab_add", "lab_delete"],
        ("nobody", "nobody"),
    ),
    # These only lead on to a page that is read.
    "mixdesign_change": ("technician", "technician"),
    "result_change": ("insider", "insider"),
    "report_change": ("client", "client"),
    # Clients have a list of their own at this address.
    "specimen_changelist": ("client", "client"),
}
KINDS = {"import_sample": "readings", "record_events": "end"}
ARGUMENTS = {
    "app_label": "specimens",
    "url": "specimens/specimen",
    "format": "json",
    "ending": "csv",
    "name": "specimen",
    "quantity": "temperature_c",
    "key": "compression",
    "kind": "rezero",
    "number": 1,
}
PLACE = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


class Rule(NamedTuple):
    name: str
    read: str
    write: str
    record: str


class Route(NamedTuple):
    name: str
    pattern: str
    methods: list[str]

    @property
    def takes_id(self):
        return bool(re.search(r"[<:](pk|id|object_id)>", self.pattern))

    def url(self, pk):
        given = ARGUMENTS | {"kind": KINDS.get(self.name, ARGUMENTS["kind"])}
        given |= {"format": ".json"} if "suffix" in self.pattern else {}
        filled = PLACE.sub(lambda place: str(given.get(place[1] or place[2], pk)), self.pattern)
        return "/" + re.sub(r"/\?|[\^$\\]", "", filled)


def rules():
    def lines(table):
        for read, write, record, *names in map(str.split, table.strip().splitlines()):
            yield from (Rule(name, read, write, record) for name in names)

    found = [*lines(PAGES), *lines(ACTIONS)]
    for subject, read, write, record in lines(LISTS):
        reading, writing, staff = (read, read), (write, write), (_for_staff(read),) * 2
        pages = {"changelist": reading, "open": staff, "history": staff, "change": (read, write)}
        for page, roles in (pages | {"add": writing, "delete": writing}).items():
            found.append(Rule(name := f"{subject}_{page}", *EXCEPTIONS.get(name, roles), record))
    for subject, read, write, record in lines(RESOURCES):
        reads = {"list": read, "detail": read, "history": _for_staff(read)}
        found += [Rule(f"{subject}-{part}", least, write, record) for part, least in reads.items()]
    return found


def _for_staff(role):
    return max(role, "technician", key=RANKS.index)


def routes(patterns=None, prefix=""):
    for one in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(one.pattern)
        if isinstance(one, URLResolver):
            yield from routes(one.url_patterns, pattern)
        else:
            yield Route(_name_of(one, pattern), pattern, _methods_of(one.callback))


def _name_of(one, pattern):
    if one.name:
        return re.sub("^(labsys|specimens)_", "", one.name)
    if model_admin := getattr(one.callback, "model_admin", None):
        return f"{model_admin.opts.model_name}_open"
    return one.callback.__name__ if pattern else "/"


def _methods_of(view):
    if not hasattr(view, "cls"):
        return ["GET", "POST"]
    offered = [*getattr(view, "actions", ["get"]), "options"]
    return [method.upper() for method in offered if method in view.cls.http_method_names and method != "head"]
