"""Sets, instruments and files for the breaking tests."""

import html
import re
from datetime import timedelta

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from specimens.models.bars import BarSetup
from specimens.models.instruments import Instrument
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records, results, sets


def save(record):
    return records.save(user=User.objects.get(username="manager"), record=record)


def cast(project, kind="compression", ages=(28, 28, 28), days_ago=28, simulated=False, **size):
    """The specimens of a new set, with their tests planned."""
    mix = MixDesign.objects.filter(project=project).first() or save(MixDesign(project=project, name="RSC"))
    cast_at = timezone.now().replace(microsecond=0) - timedelta(days=days_ago)
    made = sets.register(
        user=User.objects.get(username="manager"),
        specimen_set=SpecimenSet(project=project, mix=mix, cast_at=cast_at, simulated=simulated),
        specimens=[Specimen(**(size or {"diameter_mm": 50.1, "thickness_mm": 100})) for _ in ages],
    )
    specimens = list(made.specimens.all())
    for specimen, age in zip(specimens, ages, strict=True):
        save(PlannedTest(specimen=specimen, kind=kind, age_days=age))
    return specimens


def record(user, specimen, kind="compression", inputs=None, tested_at=None, **more):
    entry = results.ResultEntry(specimen, kind, tested_at or timezone.now(), inputs or {}, **more)
    return results.record(user=user, entries=[entry]).results[0]


def crush(user, specimen, kn, **more):
    return record(user, specimen, inputs={"peak_force_kn": kn}, **more)


def bar_instrument(bar):
    instrument = save(Instrument(code="BAR", kind="hopkinson_bar"))
    save(BarSetup(instrument=instrument, **vars(bar)))
    return instrument


def upload(text, name="file.csv"):
    return SimpleUploadedFile(name, text.encode())


def trace_text(*columns):
    rows = (",".join(f"{value:.9g}" for value in row) for row in np.column_stack(columns))
    return "\n".join(["time,incident,transmitted", *rows])


def submit(client, specimen_set, kind, rows, **conditions):
    """Fill in the entry page. `rows` maps (specimen, place) to what is typed there."""
    url = reverse("admin:enter_results", args=[specimen_set.pk, kind])
    data = shown_in(client.get(url).context["form"]) | conditions
    for (specimen, place), typed in rows.items():
        data |= {f"{specimen.pk}-{place}-{name}": value for name, value in typed.items()}
    return client.post(url, data, follow=True)


def amend(client, action, result, **typed):
    url = reverse(f"admin:{action}_result", args=[result.pk])
    return client.post(url, shown_in(client.get(url).context["form"]) | typed, follow=True)


def shown_in(form):
    """What a browser would send for a form that nobody has touched."""
    data = {field.name: field.value() for field in form if field.value() is not None}
    if "method" in form.fields:
        data.setdefault("method", form.fields["method"].queryset[0].pk)
    return data


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())
