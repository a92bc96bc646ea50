from datetime import timedelta

import pytest

from specimens.models.planning import PlannedTest
from specimens.models.properties import BreakingMethod
from specimens.models.specimens import SpecimenSet
from tests.making import make_test
from tests.specimens.breaking.cases import cast, save


def test_the_age_windows_are_those_of_the_method(web, technician, project):
    cast(project, ages=[28], days_ago=28.5)
    overdue = "/admin/due/?only=overdue"
    assert not web(technician).get(overdue).context["sheet"]

    method = BreakingMethod.objects.get(name="EN 12390-3")
    method.limits["age_windows"] = "28: 8"
    save(method)
    cast(project, ages=[28], days_ago=28.5)

    assert len(web(technician).get(overdue).context["sheet"]) == 2
    assert {one.closes_at - one.due_at for one in PlannedTest.objects.all()} == {timedelta(hours=8)}


def test_a_specimen_that_moves_to_another_set_is_due_with_it(project):
    [moved], [other] = cast(project, ages=[28], days_ago=3), cast(project, ages=[28], days_ago=20)
    moved.set = other.set
    save(moved)

    assert moved.planned_tests.get().due_at == other.planned_tests.get().due_at


@pytest.mark.parametrize(("url", "marks"), [("/admin/due/", 2), ("/admin/round/", 1)])
def test_simulated_specimens_are_marked(web, technician, project, url, marks):
    cast(project, ages=[28])
    make_test(project)
    assert "Simulated" not in web(technician).get(url).text

    SpecimenSet.objects.update(simulated=True)

    assert web(technician).get(url).text.count("Simulated") == marks
