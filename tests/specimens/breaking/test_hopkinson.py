import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from specimens.models.instruments import Instrument
from specimens.models.results import Measurement, Result
from specimens.standards.hopkinson.bar import Bar
from tests.making import work
from tests.shared_data import DATA, needs_shared_data
from tests.specimens.breaking.cases import (
    amend,
    bar_instrument,
    cast,
    save,
    submit,
    text_of,
    trace_text,
    upload,
)
from tests.specimens.standards.simulated_bar import random_shot

ENERGIES = ["Incident energy (J)", "Reflected energy (J)", "Transmitted energy (J)"]


@pytest.fixture
def shoot(web, technician, project):
    """Enter a shot on the page, and return the result's page once a worker has run."""

    def shoot(**typed):
        specimen = cast(project, "hopkinson", [None], diameter_mm=10, thickness_mm=4)[0]
        page = submit(web(technician), specimen.set, "hopkinson", {(specimen, 1): typed})
        work()
        result = specimen.results.first()
        return web(technician).get(result.get_absolute_url()) if result else page

    return shoot


def figures(page, labels):
    return [float(page.context["line"].values[label]) for label in labels]


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "expected"),
    [("epoxy-resin", [68.04, 38.94, 4.81, 7.08]), ("magnesium-alloy", [36.62, 7.29, 17.20, 46.97])],
)
def test_real_traces_need_no_adjustment(shoot, manager, name, expected):
    bar_instrument(Bar(20, 210, 7800, 1018, 741, 5.01e-4))
    [path] = (DATA / "hopkinson").glob(f"{name}*")
    page = shoot(file=SimpleUploadedFile(path.name, path.read_bytes()))
    assert figures(page, [*ENERGIES, "Energy transmission rate (%)"]) == pytest.approx(expected, rel=0.03)


def test_a_trace_gives_energies_equilibrium_and_a_curve_and_is_kept(shoot, web, technician):
    shot = random_shot(1, noise=0.002)
    bar_instrument(shot.bar)
    text = trace_text(*shot.trace)
    page = shoot(file=upload(text))
    assert figures(page, ENERGIES) == pytest.approx(shot.energies_j, rel=0.03, abs=0.01)
    for label in ("Absorbed energy (J)", "Equilibrium", "Stress against strain"):
        assert label in page.text
    result = Result.objects.get()
    assert web(technician).get(reverse("admin:result_file", args=[result.pk])).getvalue() == text.encode()

    stress = Measurement.objects.filter(property__key="peak_stress")
    before, result.specimen.diameter_mm = stress.get().value, 20
    save(result.specimen)
    assert stress.get().value == pytest.approx(before / 4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a, b: (np.random.default_rng(0).normal(size=a.size), b), "No pulse was found"),
        (lambda a, b: (a.clip(*(np.median(a) + np.ptp(a) * np.array([-0.3, 0.3]))), b), "clipped"),
        (lambda a, b: (a, 20 * b), "more energy out than in"),
    ],
)
def test_a_spoilt_trace_gives_a_message_and_no_number(shoot, manager, spoil, message):
    shot = random_shot(1, noise=0.002)
    bar_instrument(shot.bar)
    page = text_of(shoot(file=upload(trace_text(shot.time_s, *spoil(shot.incident, shot.transmitted)))))
    assert message in page
    assert "energy (J)" not in page
    assert not Measurement.objects.exists()


def test_windows_can_be_set_by_hand_where_the_search_fails(shoot, web, technician):
    shot = random_shot(1, noise=0.002)
    instrument, text = bar_instrument(shot.bar), trace_text(*shot.trace)
    windows = shoot(file=upload(text)).context["result"].digest["adjustments"]
    instrument.bar_setup.incident_gauge_mm /= 4
    save(instrument.bar_setup)
    failed = shoot(file=upload(text))
    assert "No result" in failed.text
    assert "Set the pulse windows" in failed.text

    amend(web(technician), "adjust", failed.context["result"], reason="Not found", **windows)
    work()
    page = web(technician).get(Result.objects.latest("pk").get_absolute_url())
    assert figures(page, ENERGIES) == pytest.approx(shot.energies_j, rel=0.03, abs=0.01)
    assert "Set by hand" in page.text


def test_impossible_windows_never_replace_a_good_result(shoot, web, technician):
    shot, client = random_shot(1, noise=0.002), web(technician)
    bar_instrument(shot.bar)
    good = shoot(file=upload(trace_text(*shot.trace))).context["result"]
    for wrong, message in [
        ({"incident_to_us": -1e6}, "before it ends"),
        ({"incident_to_us": ""}, "all three"),
    ]:
        assert message in text_of(amend(client, "adjust", good, reason="Slip", **wrong))
    assert Result.objects.count() == 1

    tried = amend(client, "adjust", good, reason="Slip", transmitted_to_us=1e7).context["result"]
    work()
    page = text_of(client.get(tried.get_absolute_url()))
    assert "the earlier settings were put back. The transmitted window must" in page
    assert Result.objects.live().get().outcome == good.outcome


def test_energies_may_be_typed(shoot):
    page = shoot(incident_j="107", reflected_j="86,67", transmitted_j="1.07")
    assert figures(page, ["Absorbed energy (J)", "Energy transmission rate (%)"]) == [19.26, 1.0]
    assert "more energy out than in" in shoot(incident_j=10, reflected_j=9, transmitted_j=2).text
    assert "Type this or give the trace" in shoot(incident_j=10).text


def test_a_trace_needs_the_bars_set_up(shoot, manager):
    save(Instrument(code="BAR", kind="hopkinson_bar"))
    assert "BAR has no bar set-up yet" in shoot(file=upload("1,2,3")).text
