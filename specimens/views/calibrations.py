"""Calibration faults, on the pages of the specimens and sets whose figures rest on them."""

from collections.abc import Iterable

from specimens.breaking.listing import for_listing, result_lines
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services.calibrations import faults_in, gauges_of
from specimens.services.climate_results import sensor_faults
from specimens.services.creep_results import started_tests
from specimens.web.pages import Context, Request


def calibration_faults(request: Request, specimen: Specimen) -> Context:
    of_results = [line.instrument_fault for line in result_lines(for_listing(specimen.results.live()))]
    return _shown(_of_tests(started_tests(specimen.set).filter(specimen=specimen)) + of_results)


def set_calibration_faults(request: Request, specimen_set: SpecimenSet) -> Context:
    """Those of a breaking test stand with its results."""
    return _shown(_of_tests(started_tests(specimen_set)))


def _shown(faults: list[str]) -> Context:
    distinct = list(dict.fromkeys(filter(None, faults)))
    return {"faults": distinct} if distinct else None


def _of_tests(tests: Iterable[CreepTest]) -> list[str]:
    return [fault for test in tests for fault in faults_in(gauges_of(test)) + sensor_faults(test)]
