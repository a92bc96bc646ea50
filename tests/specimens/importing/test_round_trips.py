"""For every kind of import: twice equals once, and voids in any order leave the lab as it was."""

from django.apps import apps
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from specimens.importing.throttling import dry_run
from specimens.models.climate import Room
from specimens.models.creep_methods import CreepMethod
from specimens.models.imports import VOID_REASON, Contents
from specimens.services import imports, records
from tests.making import make_set, make_test
from tests.specimens.importing.bringing import counts, previewed, settled, voided

LOADED = "2025-01-06T10:00Z"
SIZED = "specimen,product,length_mm,width_mm,thickness_mm,stress_kpa"
# A kind, its answers, a header and three rows. Each file holds the first row, which later kinds rest on.
LAYOUTS = [
    ("mixes", {"project": "New"}, "mix,Sand (kg),Cement (kg)", ["M1,3,1", "M2,2,1", "M3,4,0"]),
    (
        "specimens",
        {"project": "New"},
        "specimen,mix,cast_at,length_mm,width_mm,thickness_mm",
        [f"C{number},M1,2025-01-06 14:00,150,150,150" for number in (1, 2, 3)],
    ),
    (
        "specimens",
        {"project": "P1", "loaded_at": LOADED},
        SIZED,
        ["S1,XPS,90,90,50,10", "S2,EPS 12,90,90,50,20", "S3,XPS,90,90,50,10"],
    ),
    ("specimens", {"project": "P1", "ended": "yes"}, SIZED, [f"E{n},XPS,90,90,50,30" for n in (1, 2, 3)]),
    (
        "readings",
        {"loaded_at": LOADED},
        "days,S1 (mm),PLANNED (mm),RUNNING (mm)",
        ["1,0.1,0.1,0.1", "2,0.2,,0.2", "3,,0.3,0.3"],
    ),
    ("readings", {}, "specimen,days,strain (%)", ["E1,1,0.5", "E1,2,0.6", "E1,3,0.7"]),
    (
        "readings",
        {"project": "P1", "ended": "yes"},
        "Specimen,W1,W2\nProduct,XPS,XPS\nThickness (mm),50,50\nStress (kPa),30,60\nDays,mm,mm",
        ["1,0.1,0.2\n2,0.2,0.3\n3,0.3,0.4", "4,0.4 (knocked),0.5", "5,0.5,"],
    ),
    (
        "readings",
        {"channel": {"CH1 (mm)": "S1"}, "temperature_of": {"Temperature (°C)": "Cellar"}},
        "Time,CH1 (mm),Temperature (°C)",
        ["2025-02-01 10:00,0.4,23", "2025-02-02 10:00,0.5,23.5", "2025-02-03 10:00,0.6,26"],
    ),
    (
        "climate",
        {},
        "date,temperature (°C)",
        ["2025-01-07 10:00,23", "2025-01-08 10:00,30", "2025-01-20 10:00,22"],
    ),
    (
        "results",
        {},
        "specimen,test,date,peak force (kN)",
        [f"{code},compression,2025-02-03,700" for code in ("C1", "PLANNED", "RUNNING")],
    ),
    (
        "history",
        {"project": "Old"},
        "mix,Sand (kg/m3),Water (kg/m3),age (days),compressive strength (MPa),Slump (mm)",
        ["H1,1900,180,7,20,", "H1,1950,180,28,30,80", "H2,2000,170,28,35,"],
    ),
]
# The audit, the imports themselves and the queue of work.
AUDIT = {
    "amendment",
    "deletedreading",
    "import",
    "import_specimens",
    "importedrun",
    "storedfile",
    "filepart",
    "job",
}
VOID_ROWS = {"reading": "amendment__reason", "result": "retired_for", "climatereading": "void_reason"}
COUNTERS = {"version", "data_version", "changed_at"}
REBUILT = {"loggedspan", "excursion"}  # They get new ids.


def snapshot(audit=AUDIT, counters=COUNTERS):
    """Every table's rows, but for the audit's. What was voided with its import stays only for the audit."""
    tables = {}
    for model in apps.get_models(include_auto_created=True):
        name, rows = model._meta.model_name, model._base_manager.all()
        if name in audit or (name.startswith("historical") and name.removeprefix("historical") in audit):
            continue
        if name in VOID_ROWS:
            rows = rows.exclude(**{f"{VOID_ROWS[name]}__startswith": VOID_REASON})
        left_out = counters | ({"id"} if name in REBUILT else set())
        columns = [one.attname for one in model._meta.concrete_fields if one.attname not in left_out]
        tables[name] = sorted(map(repr, rows.values(*columns)))
    return tables


def stored(user, kind, content, answers):
    record = previewed(user, kind, content, **answers)
    assert record.state == "ready", (content, record.preview)
    assert settled(imports.confirm(user=user, record=record)).state == "done", record.preview
    return record


def test_the_layouts_cover_every_kind():
    assert {kind for kind, *_ in LAYOUTS} == set(Contents.values)


def test_twice_equals_once_and_voids_leave_the_lab_as_it_was(manager, project):
    records.save(user=manager, record=Room(name="Cellar"))
    make_set(project, ["PLANNED"])
    make_test(project, "RUNNING", {2: 0.2, 9: 0.4})
    CreepMethod.default()
    histories = {one._meta.model_name for one in apps.get_models() if hasattr(one, "instance_type")}
    before = snapshot(AUDIT | histories)

    # Each example takes every kind, and seconds.
    @settings(max_examples=2, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True))
    def holds(random):
        files = [
            (kind, "\n".join([header, first, *random.sample(others, random.randint(0, 2)), ""]), answers)
            for kind, answers, header, (first, *others) in LAYOUTS
            for _ in range(random.randint(1, 2))
        ]
        with dry_run():
            made = [stored(manager, *file) for file in files]
            once = snapshot(counters=set())
            with dry_run():
                for file in files:
                    assert set(counts(stored(manager, *file))) == {"already_there"}
                assert snapshot(counters=set()) == once
            for record in random.sample(made, len(made)):
                assert voided(manager, record).state == "void"
            assert snapshot(AUDIT | histories) == before

    holds()
