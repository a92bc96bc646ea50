from django.db import connection
from django.test.utils import CaptureQueriesContext

from labsys import concerns
from specimens.models.properties import Property, Specification
from tests.making import make_test
from tests.specimens.breaking.cases import cast, crush, save


def test_the_out_of_limit_list_names_limit_and_project_in_a_fixed_number_of_queries(web, manager, project):
    project.deformation_limit_pct = 10
    save(project)
    make_test(project, "beyond", {7: 3}, days_ago=7.5)
    client, strength, counts = web(manager), Property.objects.get(key="compressive_strength"), []
    client.get("/admin/")  # The first request also sets the lab up.
    for _ in range(2):
        [weak] = cast(project, ages=[28])
        save(Specification(set=weak.set, property=strength, min_mean=5))
        crush(manager, weak, 9.1)
        with CaptureQueriesContext(connection) as queries:
            page = client.get(concerns.OUT_OF_LIMIT.url)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert page.text.count(f'class="field-its_project">{project}<') == 3
    assert "3.00 mm, against a limit of 2.98 mm (10 %)" in page.text
    assert page.text.count("The mean is 4.6 and must be at least 5 MPa") == 2
