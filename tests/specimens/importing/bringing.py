"""Files brought to the lab as the page and the workers would."""

from io import StringIO

from django.core.files.base import ContentFile
from django.core.management import call_command

from specimens.services import imports
from specimens.tasks import import_large, import_small
from tests.making import run_due_jobs


def work():
    """The imports' jobs alone, so that no test waits for a model to be trained."""
    for kind in (import_small, import_large):
        run_due_jobs([kind])


def settled(record):
    work()
    record.refresh_from_db()
    return record


def answers(**given):
    """An answer for each column is given as {column: choice}."""
    return [
        {"option": option, "subject": subject, "choice": choice}
        for option, value in given.items()
        for subject, choice in (value if isinstance(value, dict) else {None: value}).items()
    ]


def previewed(user, kind, content, **given):
    file = ContentFile(content.encode() if isinstance(content, str) else content, "file.csv")
    return settled(imports.upload(user=user, kind=kind, file=file, answers=answers(**given)))


def imported(user, kind, content, **given):
    record = previewed(user, kind, content, **given)
    assert record.state == "ready", record.preview
    record = settled(imports.confirm(user=user, record=record))
    assert record.state == "done", record.preview
    return record


def voided(user, record, reason="Wrong file"):
    return settled(imports.void(user=user, record=record, reason=reason))


def act(client, record, action, **data):
    page = client.post(
        record.get_absolute_url(), {"action": action, "version": record.version, **data}, follow=True
    )
    assert page.status_code == 200
    return settled(record)


def counts(record):
    return {status: count for status, count in record.preview["counts"].items() if count}


def places(record, status):
    return [(line["row"], line["column"]) for line in record.preview["lines"][status]]


def command(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()
