"""A worker does its jobs without loading any view, admin or API module."""

import os
import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib import admin
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from labsys.concerns import OVERDUE
from labsys.demo import impact
from labsys.models.reports import Report
from labsys.reports import workflow
from labsys.tasks import send_test_mail
from predictions import tasks
from predictions.conditions import Conditions
from predictions.models.forecasts import Forecast
from predictions.services import mix_advice, studies, versions
from predictions.topics import CREEP_TOPIC, topic_of
from specimens.jobqueue.kinds import KINDS
from specimens.models.climate import Room
from specimens.models.creep_methods import CreepMethod
from specimens.models.imports import Import
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.projects import Lab as LabRecord
from specimens.models.projects import Project
from specimens.models.results import Result
from specimens.services import imports, password_links, records
from tests.making import PASSWORD, make_test
from tests.predictions import creep_lab, mix_lab
from tests.processes import LABSYS, Lab, wait_until
from tests.specimens.breaking.cases import crush
from tests.specimens.importing.bringing import imported
from tests.specimens.mixing import cast

WEB_MODULE = re.compile(r"(labsys|predictions|specimens)\.(views|admin|api|urls)\b")


def enter_data():
    """Make work for every job that follows a write or the clock."""
    user = User.objects.create_user("manager", PASSWORD, role="manager", email="manager@lab.example")
    password_links.ask_for_reset(address=user.email, ip_address="127.0.0.1")
    LabRecord.objects.update(one_person=True, created_at=timezone.now() - timedelta(days=2))
    project = records.save(
        user=user, record=Project(code="P", name="Foams and mixes", contacts="a@client.example")
    )
    test = make_test(project, curve=creep_lab.power_law(), days_ago=500)
    report = workflow.draft(user=user, report=Report(with_opinion=False), sets=[test.specimen.set])
    workflow.approve(user=user, report=workflow.submit(user=user, report=report))
    mix_lab.fill(project, levels=(5, 25, 50))
    early, _ = cast(MixDesign.objects.first(), ages=(7, 28), days_ago=7)
    crush(user, early.specimens.get(), 20)
    impact.load(user)
    send_test_mail.enqueue(0, payload={"to": user.email})
    records.save(user=user, record=Room(name="Creep room"))
    CreepMethod.objects.update(excursions_owed=True)
    # As an upgrade leaves them.
    Result.objects.filter(kind="compression").update(outcome_owed=True)
    earlier = imported(user, "readings", "specimen,elapsed_days,deformation_mm\nA,350,1.68\n")
    Import.objects.filter(pk=earlier.pk).update(links_owed=True)
    for is_large in (False, True):
        file = ContentFile(b"specimen,elapsed_days,deformation_mm\nA,400,1.7\n", "readings.csv")
        uploaded = imports.upload(user=user, kind="readings", file=file)
        Import.objects.filter(pk=uploaded.pk).update(is_large=is_large)


def ask_the_models():
    """Start every job that a manager asks for."""
    user, project = User.objects.get(username="manager"), Project.objects.get(code="P")
    forecast, conditions = Forecast.objects.get(), Conditions(None, None, None, None)
    studies.as_of(user=user, forecast=forecast, day=90)
    studies.paper_curves(user=user, forecast=forecast)
    components = list(MixDesign.objects.first().components.all())
    mix_advice.what_if(user=user, components=components, conditions=conditions)
    targets, bounds = {mix_lab.strength(): (5, None)}, mix_advice.bounds_cast(project)
    mix_advice.propose(user=user, project=project, bounds=bounds, targets=targets, conditions=conditions)
    versions.rebuild(user=user, version=mix_lab.current())
    versions.start(user=user, topic=CREEP_TOPIC, work="retrain")
    for work in ("search", "study"):
        versions.start(user=user, topic=topic_of(mix_lab.strength()), work=work)


@pytest.mark.processes
def test_a_worker_runs_every_kind_of_job_without_views_admin_or_api(tmp_path):
    with Lab(tmp_path) as lab:
        lab.env |= {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "LABSYS_EMAIL_URL": "consolemail://",
            "LABSYS_URL": "http://lab.example",
            "LABSYS_LOG_LEVEL": "INFO",
        }

        def logs():
            return lab.log("quick") + lab.log("long")

        def have_run(kinds):
            lab.revive()  # The long queue's worker ends when it is idle.
            text = logs()
            assert " failed\nTraceback" not in text
            return all(f"{kind.label}: " in text for kind in kinds)

        lab.run("prepare")
        lab.train_small_models()
        lab.python(f"from {__name__} import enter_data; enter_data()")
        for queue in ("quick", "long"):
            # With PYTHONVERBOSE, Python logs each module that it loads.
            environment = lab.env | {"PYTHONVERBOSE": "1", "PYTHONUNBUFFERED": "1"}
            lab.start(queue, *LABSYS, "worker", queue, f"--embedded={os.getpid()}", env=environment)
        wait_until(lambda: have_run([tasks.forecast, tasks.train_property]), 300, pause=0.5)
        lab.python(f"from {__name__} import ask_the_models; ask_the_models()")

        # Three mixes are too few for a study, which spares its minutes of arithmetic in `science`.
        others = [kind for kind in KINDS.values() if kind is not tasks.study_property]
        refused = "SELECT 1 FROM specimens_job WHERE kind = 'study_property' AND error LIKE '%mixes%'"
        wait_until(lambda: have_run(others) and lab.sql(refused), 300, pause=0.5)

    loaded = set(re.findall(r"import '([\w.]+)'", logs()))
    assert {"labsys.mail", "predictions.science.mixes.study", "specimens.importing.storing"} <= loaded
    assert f"http://lab.example{OVERDUE.url}" in logs()
    assert not sorted(filter(WEB_MODULE.match, loaded))


def test_the_link_in_the_daily_mail_is_the_address_of_the_list():
    assert OVERDUE.url == reverse("admin:specimens_specimen_changelist", query={"show": OVERDUE.key})


def test_the_admin_passes_its_checks_once_it_is_loaded():
    admin.autodiscover()
    assert admin.site.is_registered(Report)
    call_command("check", "--tag", "admin")
