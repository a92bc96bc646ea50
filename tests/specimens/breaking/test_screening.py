"""The board judges only the sets that may be out of limit, and must miss none."""

import pytest
from django.urls import reverse

from labsys.concerns import OUT_OF_LIMIT
from specimens.models.properties import Property, Specification
from specimens.models.results import Result
from specimens.services import casting, records, results, screening
from specimens.tasks import screen_sets
from tests.browser_forms import submit
from tests.making import make_test, run_due_jobs
from tests.specimens.breaking.cases import cast, crush, save
from tests.specimens.breaking.test_inherited_limits import CUBE, book, limit


def screened():
    run_due_jobs([screen_sets])
    assert not screening.unscreened()


def test_only_a_failed_set_stays_a_suspect_and_only_until_it_is_corrected(manager, project):
    _, weak = book(project, {28: 40}), book(project, {28: 20})
    make_test(project)
    assert len(screening.suspects()) == 2
    screened()
    assert [*screening.suspects()] == [{"set": weak.sets.get().pk}]
    assert OUT_OF_LIMIT.specimens(manager).count() == 1

    changes = {"inputs": {"peak_force_kn": 400}}
    results.correct(user=manager, result=Result.objects.latest("pk"), changes=changes, reason="Misread")
    assert not OUT_OF_LIMIT.specimens(manager)
    screened()
    assert not screening.suspects()


@pytest.mark.parametrize("change", ["result", "cancelled", "deleted"])
def test_a_set_that_waited_is_on_the_board_before_any_worker_runs(manager, project, change):
    first, last = cast(project, ages=(28, 28), **CUBE)
    limit(Specification, set=first.set, min_mean=30)
    crush(manager, first, 200)
    screened()
    assert not OUT_OF_LIMIT.specimens(manager)
    if change == "result":
        crush(manager, last, 200)
    elif change == "cancelled":
        casting.cancel(user=manager, planned=last.planned_tests.get(), reason="Lost")
    else:
        records.delete(user=manager, record=last)
    assert first in OUT_OF_LIMIT.specimens(manager)


@pytest.mark.parametrize("change", ["class", "project", "own", "size"])
def test_so_is_one_that_passed(manager, project, change):
    sample = book(project, {28: 40})
    screened()
    if change == "class":
        sample.strength_class = "C50/60"
        save(sample)
    elif change == "project":
        sample.strength_class = ""
        save(sample)
        screened()
        limit(project=project, min_mean=50)
    elif change == "own":
        limit(Specification, set=sample.sets.get(), min_mean=50)
    else:
        size = {"length_mm": 114, "width_mm": 114, "thickness_mm": 114}
        casting.measure(user=manager, specimen=sample.sets.get().specimens.get(), measured=size)
    assert OUT_OF_LIMIT.specimens(manager).count() == 1


def test_so_is_one_that_passed_by_its_propertys_rounding(manager, project):
    slump = save(Property(name="Flow", unit="mm", step=10))
    [specimen] = cast(project, kind=slump.key, ages=(None,))
    save(Specification(set=specimen.set, property=slump, min_mean=100))
    entry = results.ResultEntry(specimen, slump.key, specimen.set.cast_at, {"value": 96})
    results.record(user=manager, entries=[entry])
    screened()
    assert not OUT_OF_LIMIT.specimens(manager)
    slump.step = 1
    save(slump)
    assert specimen in OUT_OF_LIMIT.specimens(manager)


def test_a_result_that_comes_while_the_worker_judges_is_not_missed(manager, project, monkeypatch):
    first, last = cast(project, ages=(28, 28), **CUBE)
    limit(Specification, set=first.set, min_mean=30)
    crush(manager, first, 200)
    judge = screening.verdicts_of

    def overtaken(set_ids):
        verdicts = judge(set_ids)
        if not last.results.exists():
            crush(manager, last, 200)
        return verdicts

    monkeypatch.setattr(screening, "verdicts_of", overtaken)
    screened()
    assert first in OUT_OF_LIMIT.specimens(manager)


def test_a_specification_is_for_the_set_that_it_was_opened_from(web, technician, project, other_project):
    own, _, foreign = (cast(one, ages=(28,))[0].set for one in (project, project, other_project))
    desk, add = web(technician), reverse("admin:specimens_specification_add")
    page = desk.get(add, {"set": own.pk})
    assert [label for _, label in page.context["adminform"].form.fields["set"].choices] == [own.code]
    assert foreign.code not in desk.get(add, {"set": foreign.pk}).text
    assert "Open a set" in desk.get(add).text
    strength = Property.objects.get(key="compressive_strength")
    assert submit(page, property=strength.pk, min_mean=30).status_code == 302
    assert Specification.objects.get().set == own
