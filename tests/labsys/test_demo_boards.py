from django.urls import reverse

from labsys.demo import boards
from specimens.models.materials import Material


def test_the_demo_has_an_allowable_stress_and_a_comparison_that_are_marked_as_simulated(web, administrator):
    boards.load(administrator)
    new, old = Material.objects.all()
    browser = web(administrator)

    page = browser.get(reverse("admin:product_page", args=[new.pk])).text
    assert ("<strong>53.6 kPa</strong>" in page, "Simulated data" in page) == (True, True)
    page = browser.get(reverse("admin:product_comparison", args=[new.pk]), {"other": old.pk}).text
    assert ("new board deforms less" in page, "</b>Simulated<" in page) == (True, True)
