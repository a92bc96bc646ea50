"""The lab's own exports are read again: by the same lab, and by an empty one."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Project
from specimens.models.readings import Reading
from specimens.models.results import Measurement, Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import climate, events, imports, mixes, readings, results, sets
from tests.making import MADE_UP_CURVE, make_test, work
from tests.specimens import mixing
from tests.specimens.breaking.cases import crush, record, save
from tests.specimens.importing.bringing import counts, previewed, settled

# The second 02:30 of the night in which the lab's clocks go back.
REPEATED = datetime(2025, 10, 26, 1, 30, tzinfo=UTC)
DESCRIPTORS = {"batch": "12", "cell_size_mm": 0.4, "Status": "dry", "density_kg_m3": 13.5, "Skin (µm)": 80}
PULL = {
    "force_kn": 4,
    "disc_mm": 50,
    "substrate_pct": 0,
    "interface_pct": 0,
    "coating_pct": 100,
    "glue_pct": 0,
}


def fill(user):
    project = save(Project(code="P1", name="Floors"))
    running = make_test(project, "007", MADE_UP_CURVE, loaded_at=REPEATED)
    Specimen.objects.filter(pk=running.specimen_id).update(mass_g=8.1, descriptors=DESCRIPTORS)
    Material.objects.update(density_kg_m3=12, limit_pct=70, descriptors={"bead_mm": 3})
    heavier = save(LoadLevel(project=project, weights_kg=20, plate_kg=1.5))
    for code, kind, load in [("=B", "collapse", None), ("C", "load_change", heavier)]:
        test = make_test(project, code, {1: 0.1, 9: 0.2}, loaded_at=timezone.now() - timedelta(days=20))
        event = CreepEvent(test=test, kind=kind, happened_at=test.moment_at(240), why="So", load_level=load)
        events.record(user=user, event=event)
    of_foam = save(
        SpecimenSet(code="OLD", project=project, material=Material.objects.get(), source="A paper")
    )
    old = save(Specimen(code="OLD-1", project=project, set=of_foam))
    past = CreepTest(specimen=old, load_level=heavier, method=CreepMethod.default())
    sets.add_past(user=user, tests=[past])
    entry = readings.ReadingEntry("OLD-1", past.moment_at(48), 1.25, is_strain=True, from_elapsed=True)
    readings.log(user=user, entries=[entry])

    mix = mixing.make_mix(project)
    [cubes] = mixing.cast(mix, ages=(28, 28), days_ago=28, curing="In water")
    first, second = cubes.specimens.all()
    crush(user, first, 60.5, note="Chipped, 2 mm")
    results.void(user=user, result=crush(user, second, 20), reason="Wrong cube")
    amounts = [
        (mixing.ingredient("Cement"), 100, "parts", True),
        (mixing.ingredient("Water"), 45, "pct_of", False),
    ]
    components = [MixComponent(material=m, amount=a, basis=b, is_base=base) for m, a, b, base in amounts]
    mix.conditions = {"Curing (°C)": 20}
    revised = mixes.save(user=user, mix=mix, components=components)
    of_paper = save(SpecimenSet(code="PAPER", project=project, mix=revised))
    reported = {"value": 41.5, "age_days": 28}
    entry = results.ResultEntry(
        save(Specimen(code="PAPER-1", project=project, set=of_paper)),
        "compression",
        None,
        reported,
        reported_property="compressive_strength",
        source="A paper",
    )
    results.record(user=user, entries=[entry])
    field, now = save(Specimen(code="FIELD", project=project, set=of_foam)), timezone.now()
    for _ in range(2):
        record(user, field, "pull_off", PULL, now)

    room = save(Room(name="Cellar"))
    times = [REPEATED - timedelta(hours=1), REPEATED, now]
    climate.log(user=user, entries=[climate.ClimateEntry("Cellar", when, 23.1, None) for when in times])
    return room


def contents():
    """What the models learn from, with times to the second."""
    of_set = [
        "set__" + name for name in ("code", "cast_at", "curing", "source", "mix__name", "mix__revision")
    ]
    tables = [
        Specimen.objects.values_list("code", "thickness_mm", "mass_g", "size_is_nominal", *of_set),
        Material.objects.values_list("name", "family", "density_kg_m3", "limit_pct", "descriptors"),
        MixDesign.objects.values_list("name", "revision", "original__revision", "recipe", "conditions"),
        CreepTest.objects.values_list("specimen__code", "state", "is_past", "loaded_at", "constant_until"),
        [(test.specimen.code, test.stress_kpa) for test in CreepTest.objects.all()],
        [
            (one.code, sorted((k, str(v).removesuffix(".0")) for k, v in one.descriptors.items()))
            for one in Specimen.objects.all()
        ],
        Reading.objects.values_list("test__specimen__code", "observed_at", "value_mm", "is_strain"),
        Result.objects.live().values_list("specimen__code", "tested_at", "note", "source"),
        Measurement.objects.values_list(
            "specimen__code", "property__key", "value", "past", "nominal_age_days"
        ),
        ClimateReading.objects.values_list("room__name", "observed_at", "temperature_c", "humidity_pct"),
    ]

    def plain(value):
        return value.replace(microsecond=0) if isinstance(value, datetime) else value

    return [sorted(([*map(plain, row)] for row in rows), key=repr) for rows in tables]


def download(browser, path):
    return b"".join(browser.get(f"/admin/export/{path}").streaming_content)


def bring(user, kind, content):
    record = settled(imports.upload(user=user, kind=kind, file=ContentFile(content, "export")))
    assert record.state == "ready", record.preview
    return record


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_exports_add_nothing_to_their_lab_and_fill_an_empty_one(manager, web, ending):
    browser = web(manager)
    with transaction.atomic():
        room = fill(manager)
        work()
        paths = {"mixes": "list/mixdesign", "specimens": "list/specimen", "readings": "readings"}
        paths |= {"results": "list/result", "climate": f"room/{room.pk}/climate"}
        files = {kind: download(browser, f"{path}.{ending}") for kind, path in paths.items()}
        before = contents()
        for kind, content in files.items():
            assert counts(bring(manager, kind, content)).keys() == {"already_there"}, kind
        transaction.set_rollback(True)

    assert not Specimen.objects.exists()
    for kind, content in files.items():
        record = settled(imports.confirm(user=manager, record=bring(manager, kind, content)))
        assert record.state == "done", record.preview
    for got, expected in zip(contents(), before, strict=True):
        assert got == expected != []


def test_a_forecast_is_no_descriptor_when_other_columns_were_deleted(project, manager):
    text = 'Specimen,Project,Product,"ISO, 10 years (mm)",Status,Cell size (mm)\nA,P1,EPS,1.2,Running,0.4\n'
    record = settled(imports.confirm(user=manager, record=previewed(manager, "specimens", text)))
    assert Specimen.objects.get().descriptors == {"cell_size_mm": 0.4}
    assert "not read: ISO, 10 years (mm); Status" in str(record.preview["notes"])


@pytest.mark.parametrize("cell", ["[1]", "{", '"{""components"": 3}"'])
def test_a_damaged_cell_is_named(manager, cell):
    record = previewed(manager, "mixes", f"Mix,Sets,As entered\nA,1,{cell}\n")
    assert (record.state, "not as labsys wrote it" in str(record.preview)) == ("refused", True)
