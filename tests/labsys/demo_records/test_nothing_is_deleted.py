"""Every list and resource is asked to delete what readings, results and approved reports rest on."""

from collections import defaultdict

from django.contrib import admin
from django.urls import reverse

from labsys.models.reports import Basis, Report
from labsys.urls import router
from specimens.models.climate import ClimateReading
from specimens.models.materials import Material
from specimens.models.readings import Reading
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.services import records
from tests.labsys.test_board import add_report
from tests.making import make_set


def rested_on(*roots):
    """The keys of these rows and of all that they point to, however indirectly, by model."""
    kept, pending = defaultdict(set), [(rows.model, rows.values_list("pk", flat=True)) for rows in roots]
    for model, keys in pending:
        if new := set(keys) - kept[model] - {None}:
            kept[model] |= new
            rows = model._base_manager.filter(pk__in=new)
            links = [field for field in model._meta.fields if field.is_relation]
            pending += [(link.related_model, rows.values_list(link.attname, flat=True)) for link in links]
    return {model: keys for model, keys in kept.items() if keys}


def delete_everywhere(browser, caller, rows):
    """Tries the first and the last row of each kind, by every route."""

    def tried(model):
        return {pick(rows[model]) for pick in (min, max)} if model in rows else ()

    for model in admin.site._registry:
        views = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        for pk in tried(model):
            browser.post(reverse(f"{views}_delete", args=[pk]), {"post": "yes"})
            action = {"action": "delete_selected", "_selected_action": pk, "post": "yes"}
            browser.post(reverse(f"{views}_changelist"), action)
    for prefix, viewset, _ in router.registry:
        for pk in tried(getattr(viewset.queryset, "model", None)):
            caller.delete(f"/api/v1/{prefix}/{pk}/")


def test_nothing_that_has_readings_or_a_report_can_be_deleted(lab, web, api, project):
    unread = make_set(project)
    report = add_report(lab, project, "R1", "approved")
    Basis.objects.create(report=report, set=unread, specimen=unread.specimens.get())
    issued = Basis.objects.filter(report__approved_at__isnull=False)
    kept = rested_on(Reading.objects.all(), ClimateReading.objects.all(), Result.objects.all(), issued)
    assert {Reading, Result, Report, Specimen, Material} <= set(kept)
    browser, caller = web(lab), api(lab)

    delete_everywhere(browser, caller, kept)
    for model, keys in kept.items():
        assert model._base_manager.filter(pk__in=keys).count() == len(keys), model

    unused = records.save(user=lab, record=Material(name="Never tested"))
    delete_everywhere(browser, caller, {Material: {unused.pk}})
    assert not Material.objects.filter(pk=unused.pk).exists()
