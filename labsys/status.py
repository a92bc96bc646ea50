"""Whether the lab is well. A check is good only on evidence, and none shows a password or a key."""

import platform
import shutil
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils import timezone

from labsys import mail, tasks
from labsys.backup import nightly
from labsys.models.backups import Backup
from labsys.reports import mailing
from specimens.formatting import moment
from specimens.jobqueue.health import QueueHealth
from specimens.models.credentials import ProviderAccount
from specimens.models.jobs import Job, Queue
from specimens.models.people import User
from specimens.models.projects import Lab

BACKUP_IS_OLD_AFTER = timedelta(hours=36)
LOW_DISK_BYTES, FULL_DISK_BYTES = 2 * 2**30, 200 * 2**20
WORK_OF = {
    Queue.QUICK.value: "Forecasts and other quick jobs",
    Queue.LONG.value: "Training and other long jobs",
}


class Check(NamedTuple):
    label: str
    tone: str
    """That of its badge. "info" is a fact that labsys cannot judge."""
    finding: str
    detail: str

    @property
    def needs_attention(self) -> bool:
        return self.tone in ("warn", "bad")


def release() -> Check:
    database = f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"
    detail = f"With {database} and Python {platform.python_version()}, on {platform.system()}."
    return Check("Version", "info", f"labsys {version('labsys')}", detail)


def time_zone() -> Check:
    detail = (
        f"The lab's clock says {moment(timezone.now())}. If yours does not, set the computer's clock or "
        "LABSYS_TIME_ZONE."
    )
    return Check("Time zone", "info", settings.TIME_ZONE, detail)


def address(request: HttpRequest) -> Check:
    in_use = f"{request.scheme}://{request.get_host().lower()}"
    if not settings.SITE_URL:
        detail = f"You are at {in_use}. Other computers, and links in mail, need LABSYS_URL."
        return Check("Address", "info", "This computer only", detail)
    usual_port = ":443" if request.is_secure() else ":80"
    if in_use.removesuffix(usual_port) != settings.SITE_URL.removesuffix(usual_port):
        detail = f"You are at {in_use}, but LABSYS_URL is {settings.SITE_URL}, where links in mail lead."
        return Check("Address", "warn", "Differs", detail)
    traffic = "encrypted" if request.is_secure() else "not encrypted"
    return Check("Address", "good", "As set", f"You are at {in_use}. The traffic is {traffic}.")


def proxy(request: HttpRequest) -> Check:
    header = request.headers.get("X-Forwarded-For", "")
    passed, expected = len(header.split(",")) if header else 0, settings.PROXY_COUNT
    risk = "Visitors then share one address, and one's wrong passwords can lock out another."
    if expected and not passed:
        detail = f"LABSYS_PROXIES expects a proxy, but no X-Forwarded-For came with this request. {risk}"
        return Check("Proxy", "bad", "No visitor's address", detail)
    if passed < expected:
        detail = f"LABSYS_PROXIES is {expected}, but this request passed {passed}. An address can be made up."
        return Check("Proxy", "warn", "Fewer than expected", detail)
    if passed and not expected:
        detail = f"This request came through a proxy, but LABSYS_PROXIES is 0. {risk}"
        return Check("Proxy", "warn", "Not expected", detail)
    seen_as = f"labsys sees you at {request.META['REMOTE_ADDR']}."
    if expected:
        return Check("Proxy", "good", "Passes addresses on", seen_as)
    return Check("Proxy", "info", "None", seen_as)


def sign_on() -> Check:
    """The provider is not asked: only a sign-in shows whether it takes the lab's secret."""
    if not settings.OIDC_ISSUER:
        return Check("Single sign-on", "info", "Off", "People sign in with passwords.")
    linked = ProviderAccount.objects.filter(issuer=settings.OIDC_ISSUER, person__is_active=True).count()
    detail = (
        f"The provider is {settings.OIDC_ISSUER}. It must know the lab as {settings.OIDC_CLIENT_ID}, "
        f"with the redirect address {settings.SITE_URL}{reverse('admin:provider_return')}."
    )
    if not linked:
        return Check("Single sign-on", "warn", "Nobody is linked", f"{detail} Try it under Your sign-in.")
    return Check("Single sign-on", "info", f"{linked} linked", detail)


def second_factor() -> Check:
    people, required = User.objects.filter(is_active=True), Lab.Required(Lab.get().second_factor)
    detail = (
        f"Set up by {people.exclude(second_factor=None).count()} of the {people.count()} who may sign in."
    )
    finding = f"Required of {required.label.lower()}" if required else "Not required"
    return Check("Second factor", "info", finding, detail)


def disk() -> Check:
    if connection.vendor != "sqlite":
        detail = "The lab is kept by PostgreSQL, whose disk labsys cannot see. Watch it on that server."
        return Check("Disk", "info", "Not known", detail)
    database = Path(connection.settings_dict["NAME"])
    free_bytes = shutil.disk_usage(database.parent).free
    tone = "bad" if free_bytes < FULL_DISK_BYTES else "warn" if free_bytes < LOW_DISK_BYTES else "good"
    detail = f"The lab takes {filesizeformat(database.stat().st_size)} in {database.parent}."
    advice = "" if tone == "good" else " Make room: nothing can be stored on a full disk."
    return Check("Disk", tone, f"{filesizeformat(free_bytes)} free", detail + advice)


def worker(queue: QueueHealth) -> Check:
    label, waiting = WORK_OF[queue.queue], f"{queue.waiting} waiting"
    if queue.stalled:
        return Check(label, "bad", "Stopped", waiting)
    return (
        Check(label, "warn", "Behind", waiting)
        if queue.behind
        else Check(label, "good", "Keeping up", waiting)
    )


def failed_jobs(queues: list[QueueHealth]) -> Check:
    if count := sum(queue.failed for queue in queues):
        return Check("Failed jobs", "bad", str(count), "Background jobs says why, and can try them again.")
    return Check("Failed jobs", "info", "None", "")


def backups(queues: list[QueueHealth]) -> Check:
    if not settings.NIGHTLY_BACKUP:
        return Check("Backups", "info", "Switched off", "labsys makes none: LABSYS_NIGHTLY_BACKUP is 0.")
    last, good = nightly.last_attempt(), nightly.last_good()
    known = f"The last good backup is of {moment(good.made_at)}." if good else "There is no good backup."
    if last is None:
        if nightly.awaits_first_night():
            return Check("Backups", "info", "None yet", f"The first is due at {settings.NIGHTLY_AT:%H:%M}.")
        return Check("Backups", "warn", "None yet", f"{known} One is due now.")
    if last.state == Backup.State.FAILED:
        return Check("Backups", "bad", "Failed", f"{last.error} It is tried again every hour. {known}")
    if last.state == Backup.State.MISSING:
        lost = f"The backup of {moment(last.made_at)} is no longer in {last.folder}, or was changed."
        return Check("Backups", "bad", "Missing", f"{lost} {known}")
    if (age := timezone.now() - last.made_at) > BACKUP_IS_OLD_AFTER:
        return Check("Backups", "warn", "Old", known)
    if age < -settings.JOB_LEASE:
        return Check("Backups", "warn", "Of unknown age", f"{known} The clock has been set back since.")
    if any(queue.stalled for queue in queues if queue.queue == Queue.LONG):
        return Check("Backups", "warn", "Not watched", f"{known} The worker that makes them has stopped.")
    return Check("Backups", "good", "Up to date", known)


def backup_folder() -> Check:
    label, good = "Backup folder", nightly.last_good()
    if good is None:
        return Check(label, "info", "Holds no good backup", str(settings.BACKUP_DIR))
    size, free = filesizeformat(good.size_bytes), filesizeformat(good.free_bytes)
    detail = f"{good.path} takes {size}, and left {free} free."
    if good.on_lab_disk:
        advice = "If that disk fails, the backups go with it. Set LABSYS_BACKUP_DIR to a folder on another."
        return Check(label, "warn", "On the lab's own disk", f"{detail} {advice}")
    if good.free_bytes < LOW_DISK_BYTES + 2 * good.size_bytes:
        return Check(label, "warn", "Nearly full", detail)
    return Check(label, "info", "Apart from the data folder", detail)


def outgoing_mail(user: User) -> Check:
    if reason := mailing.why_mail_is_off():
        return Check("Mail", "info", "Off", reason)
    if not (route := mail.route()):
        return Check("Mail", "warn", "Not delivered", "LABSYS_EMAIL_URL names no SMTP server.")
    goes, trial = f"Mail goes {route}.", tasks.send_test_mail.latest(0)
    if trial and trial.is_open:
        return Check("Mail", "wait", "Being tested", f"{goes} The test waits for the worker of long jobs.")
    result = trial.result if trial else None
    if result and result["route"] != route:
        detail = f"{goes} The worker had other settings at the last test. Send another."
        return Check("Mail", "warn", "Not tested", detail)
    if result and result["error"]:
        return Check("Mail", "bad", "The test failed", f"{goes} {result['error']}")
    daily = tasks.daily_mail.latest(0)
    if mailing.undelivered(user).exists() or (daily and daily.state == Job.State.FAILED):
        return Check("Mail", "warn", "Some has not gone out", f"{goes} The board says which.")
    if not (trial and trial.finished_at and result):
        return Check("Mail", "info", "Not tested lately", goes)
    taken = f"The server took a test message for {trial.payload['to']} on {moment(trial.finished_at)}."
    return Check("Mail", "good", "Accepted", f"{goes} {taken} See that it has arrived.")
