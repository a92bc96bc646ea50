"""The loading rate of a compression test: recorded, judged by its method, and printed."""

import pytest

from specimens.breaking.series import series_of
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.services import results
from tests.specimens.breaking.cases import cast, crush, record, submit, text_of


@pytest.mark.parametrize("is_of_first_release", [False, True])
@pytest.mark.parametrize(
    ("method", "rate", "flags"),
    [
        ("EN 12390-3", 0.8, []),
        ("EN 12390-3", None, []),
        ("EN 12390-3", 0.25, ["Loaded at 0.25 MPa/s, outside 0.6 ± 0.2."]),
        ("ASTM C39", 0.2, []),
        ("ASTM C39", 0.6, ["Loaded at 0.6 MPa/s, outside 0.25 ± 0.05."]),
    ],
)
def test_each_method_has_its_range(technician, project, method, rate, flags, is_of_first_release):
    stored = BreakingMethod.objects.filter(name=method)
    if is_of_first_release:
        stored.update(limits={"step": 0.1})
    [specimen] = cast(project, ages=[28])
    inputs = {"peak_force_kn": 60, "rate_mpa_s": rate}
    assert record(technician, specimen, inputs=inputs, method=stored.get()).outcome["flags"] == flags


def test_the_rate_is_typed_once_and_shown_with_the_results(web, technician, project):
    first, second = cast(project, ages=[28, 28])
    rows = {(first, 1): {"peak_force_kn": "60"}, (second, 1): {"peak_force_kn": "61"}}
    text = text_of(submit(web(technician), first.set, "compression", rows, rate_mpa_s="1,5"))
    assert ("Loading rate (MPa/s)", "1.5") in series_of(first.set)[0].facts
    assert text.count("Loaded at 1.5 MPa/s, outside 0.6 ± 0.2.") == 2


def test_a_result_from_before_there_were_rates_is_still_known_again(technician, project):
    [specimen] = cast(project, ages=[28])
    stored = crush(technician, specimen, 60)
    Result.objects.update(inputs={"peak_force_kn": 60, "failure": ""})
    again = results.ResultEntry(specimen, "compression", stored.tested_at, {"peak_force_kn": 60})
    assert results.record(user=technician, entries=[again], skip_stored=True).new_count == 0
