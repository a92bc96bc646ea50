from django.db.models import Count, Max, Min
from django.utils import timezone

from labsys.demo import epoxy, rubber
from specimens.models.mixes import MixDesign
from specimens.models.planning import PlannedTest
from specimens.models.results import Measurement
from specimens.models.specimens import Specimen, SpecimenSet

PUBLISHED = {
    "compressive_strength": (96, 0.465, 18.525),
    "transmission_rate": (81, 0, 36.435),
    "pull_off_strength": (140, 1.945, 3.525),
}


def test_the_papers_mixes_are_simulated_within_their_ranges_and_marked(administrator, web, api):
    rubber.load(administrator)
    epoxy.load(administrator)
    assert [MixDesign.objects.filter(project__code=code).count() for code in ("RUBBER", "EPOXY")] == [27, 28]
    for key, (count, low, high) in PUBLISHED.items():
        found = Measurement.objects.filter(property__key=key).aggregate(
            Count("pk"), Min("value"), Max("value")
        )
        assert found["pk__count"] == count
        assert low <= found["value__min"] < found["value__max"] <= high
    assert not Measurement.objects.filter(flagged=True).exists()
    assert not any(one.density_warning for one in Specimen.objects.select_related("set__mix")[::10])
    in_window = PlannedTest.objects.due(timezone.now()).filter(closes_at__gte=timezone.now())
    assert (in_window.count(), PlannedTest.objects.waiting().count()) == (2, 10)

    assert not SpecimenSet.objects.filter(simulated=False).exists()
    specimen = Specimen.objects.first()
    lists = [f"/admin/specimens/{name}/" for name in ("mixdesign", "specimenset", "specimen")]
    for url in [*lists, *(one.get_absolute_url() for one in (specimen, specimen.set, specimen.set.mix))]:
        assert "Simulated" in web(administrator).get(url).text, url
    for name in ("sets", "specimens", "planned-tests"):
        assert api(administrator).get(f"/api/v1/{name}/").json()["results"][0]["simulated"]
