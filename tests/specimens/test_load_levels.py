from django.urls import reverse

from tests.making import make_test


def test_a_test_is_offered_the_loads_of_its_own_project(web, manager, project, other_project):
    test, _ = make_test(project), make_test(other_project, "B")

    page = web(manager).get(reverse("admin:specimens_creeptest_change", args=[test.pk]))

    assert list(page.context["adminform"].form.fields["load_level"].queryset) == [test.load_level]
