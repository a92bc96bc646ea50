from django.db.models import F

from labsys.demo import bench
from specimens.models.creep import CreepTest, reading_due, reading_overdue
from specimens.models.instruments import Instrument, calibration_due, calibration_expired
from specimens.models.specimens import SpecimenSet
from specimens.reporting.creep import creep_section
from specimens.services.climate_results import excursions_of


def test_the_demo_shows_the_whole_bench_at_once(administrator):
    bench.load(administrator)
    tests = CreepTest.objects.all()

    assert set(SpecimenSet.objects.values_list("simulated", "project__learn_from")) == {(True, False)}
    assert set(tests.values_list("state", flat=True)) == {"running", "collapsed", "recovering"}
    assert [tests.filter(chosen()).count() for chosen in (reading_due, reading_overdue)] == [5, 2]
    assert tests.filter(last_deformation_mm__gt=F("specimen__thickness_mm") / 10).exists()
    assert [
        Instrument.objects.filter(chosen()).count() for chosen in (calibration_due, calibration_expired)
    ] == [2, 1]
    assert {(spell.peak, spell.days * 24) for test in tests for spell in excursions_of(test)} == {(27.5, 9)}
    assert "CC(1,5/1/25)100" in creep_section(SpecimenSet.objects.get(code="SIM-XPS-100")).verdict.outcome
