"""From the demo's study to a proposed mix design, in a browser."""

from playwright.sync_api import expect

from tests.processes import wait_until

# The demo's own study takes minutes, and is cancelled. This one takes its place, with one of the papers'
# models, which all have their own tests.
SMALL_STUDY = """
from django.db import transaction
from predictions.tasks import study_property
from predictions.science.mixes import comparison, explanations, forest_tuning
from predictions.jobs.property_training import study
from specimens.jobqueue import kinds, leases, runner

comparison.PAPER_MODELS = {"linear": comparison.PAPER_MODELS["linear"]}
explanations.EXPLAINED_ROWS, forest_tuning.POPULATIONS = 3, (20,)
strength = Property.objects.get(key="compressive_strength")
with transaction.atomic():
    kinds.cancel(study_property.latest(strength.pk))
    study_property.enqueue(strength.pk)
    lease = leases.Lease.take(study_property)
with lease.kept_alive():
    runner.run_urgent(study_property)  # The first trainings, if the worker has not got to them yet.
    study(lease)
"""
TRAININGS = "SELECT 1 FROM specimens_job WHERE kind = 'train_property' AND state = 'running'"


def test_from_a_study_to_a_proposed_mix_design(demo_lab, browse):
    demo_lab.python(SMALL_STUDY)
    wait_until(lambda: not demo_lab.sql(TRAININGS))
    page = browse(demo_lab, "manager")
    page.get_by_role("link", name="Mix models").click()
    page.get_by_role("row", name="Compressive strength").get_by_role("link", name="study").click()
    expect(page.locator("#summary")).to_contain_text("typically off by")
    expect(page.locator("#summary")).to_contain_text("From simulated data")
    expect(page.locator("figure svg.marks")).to_have_count(9, timeout=20_000)

    page.get_by_role("link", name="Propose a mix").click()
    page.get_by_label("Compressive strength (MPa): At least").fill("8")
    page.get_by_label("Of", exact=True).select_option(label="Transmitted energy (J)")
    page.get_by_role("button", name="Propose").click()
    page.get_by_role("button", name="Make a mix design").first.click()
    expect(page.get_by_role("heading", level=1).last).to_contain_text("Proposal")
    page.go_back()
    expect(page.get_by_label("Compressive strength (MPa): At least")).to_have_value("8")
    page.get_by_role("button", name="Make a mix design").last.click()
    expect(page.get_by_role("heading", level=1).last).to_contain_text("Proposal")

    page.get_by_role("link", name="Try it in the what-if").click()
    page.get_by_role("button", name="Predict").click()
    strength = page.locator("#answer").get_by_role("row", name="Compressive strength")
    expect(strength).to_contain_text(" to ", timeout=30_000)
    expect(page.locator("#answer").get_by_role("row", name="Pull-off")).to_contain_text("is unlike those")
