"""Work out the new fields for what a lab has stored already."""

from collections import defaultdict
from datetime import time, timedelta
from operator import attrgetter
from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef

from specimens.models.text_keys import TextKey, keys_of


def reopen(apps: Any, schema_editor: Any) -> None:
    """A test whose only results its method throws out, such as glue failures, is still to be done."""
    valid = apps.get_model("specimens", "Result").objects.filter(
        specimen=OuterRef("specimen"), kind=OuterRef("kind"), state="live", outcome__excluded=""
    )
    apps.get_model("specimens", "PlannedTest").objects.filter(~Exists(valid), done=True).update(done=False)


# Each model's text that is unique from here on, and the fields within which it is.
UNIQUE = {
    "BreakingMethod": ("name", "kind"),
    "CreepMethod": ("name",),
    "Instrument": ("code",),
    "Mapping": ("name", "owner_id", "kind"),
    "Material": ("name", "project_id"),
    "MixDesign": ("name", "project_id"),
    "Project": ("code",),
    "Property": ("name",),
    "Room": ("name",),
    "Specimen": ("code",),
    "SpecimenSet": ("code",),
    "User": ("username",),
}


def fill_keys(apps: Any, schema_editor: Any) -> None:
    for model in apps.get_app_config("specimens").get_models():
        keys = [field for field in model._meta.fields if isinstance(field, TextKey)]
        rows = list(model.objects.order_by()) if keys else []
        for row in rows:
            for key in keys:
                key.pre_save(row, add=False)
        if model.__name__ in UNIQUE:
            tell_twins_apart(rows, *UNIQUE[model.__name__])
        if rows:
            model.objects.bulk_update(rows, [key.name for key in keys], batch_size=200)


def tell_twins_apart(rows: list[Any], text: str, *within: str) -> None:
    alike = defaultdict(list)
    for row in rows:
        alike[attrgetter(f"{text}_key", *within)(row)].append(row)
    for group in alike.values():
        if len({getattr(row, text) for row in group}) > 1:  # The revisions of a mix are spelled alike.
            for row in group:
                setattr(row, f"{text}_key", keys_of(getattr(row, text))[1])


def trace_spans(apps: Any, schema_editor: Any) -> None:
    """Of the climate that is stored already. Every method starts with the same interval."""
    LoggedSpan, interval = apps.get_model("specimens", "LoggedSpan"), timedelta(hours=84)
    methods = apps.get_model("specimens", "CreepMethod").objects.all()
    for room in apps.get_model("specimens", "Room").objects.all():
        for quantity in ("temperature_c", "humidity_pct"):
            rows = room.climate_readings.filter(voided_at=None).exclude(**{quantity: None})
            spans: list[dict[str, Any]] = []
            for when in rows.order_by("observed_at").values_list("observed_at", flat=True).iterator():
                if not spans or when - spans[-1]["last_at"] > interval:
                    spans.append({"first_at": when})
                spans[-1]["last_at"] = when
            LoggedSpan.objects.bulk_create(
                LoggedSpan(room=room, method=method, quantity=quantity, **span)
                for method in methods
                for span in spans
            )


def mark_elapsed_readings(apps: Any, schema_editor: Any) -> None:
    """Mark the readings of files that had times under load and no dates. An import's preview tells which."""
    readings = apps.get_model("specimens", "Reading").objects
    for record in apps.get_model("specimens", "Import").objects.filter(kind="readings").iterator(20):
        meanings = {column["meaning"] for column in record.preview.get("columns", [])}
        if "elapsed_days" in meanings and "observed_at" not in meanings:
            for run in record.runs.filter(model="specimens.reading"):
                readings.filter(pk__range=(run.first_id, run.last_id)).update(from_elapsed=True)


def link_starts(apps: Any, schema_editor: Any) -> None:
    """Record which tests the earlier imports started, so that a void takes their loading times back.

    An import started a test in the transaction in which it made the test, or stored its first reading.
    """
    Run, State, Reading, Segment = (
        apps.get_model("specimens", name)
        for name in ("ImportedRun", "HistoricalCreepTest", "Reading", "GaugeSegment")
    )
    for run in list(
        Run.objects.filter(model__in=["specimens.creeptest", "specimens.reading"]).select_related("source")
    ):
        ids, source = (run.first_id, run.last_id), run.source
        if run.model == "specimens.creeptest":
            stored = State.objects.filter(id__range=ids, history_type="+").values_list("id", "history_date")
        elif any(answer["option"] == "loaded_at" for answer in source.answers):
            stored = Reading.objects.filter(pk__range=ids).values_list("test", "entered_at").distinct()
        else:
            continue
        for test, when in stored:
            margin = timedelta(seconds=1 if run.model == "specimens.creeptest" else 30)
            start = State.objects.filter(
                id=test,
                history_change_reason="Test started",
                history_user=source.uploaded_by_id,
                history_date__range=(max(when - margin, source.uploaded_at), when + margin),
            ).first()
            segment = Segment.objects.filter(test=test, starts_at=None).first()
            if start and segment:
                for model, role, pk in (
                    ("creeptest", "changed", start.pk),
                    ("gaugesegment", "made", segment.pk),
                ):
                    row = {"model": f"specimens.{model}", "role": role, "first_id": pk, "last_id": pk}
                    Run.objects.get_or_create(**row, defaults={"source": source})


def mark_owed(apps: Any, schema_editor: Any) -> None:
    """Have workers redo the ages that rest on a date alone, and find the rows that imports share."""
    dated = models.Q(tested_at__time=time.min) | models.Q(specimen__set__cast_at__time=time.min)
    apps.get_model("specimens", "Result").objects.filter(dated, state="live").update(outcome_owed=True)
    apps.get_model("specimens", "Import").objects.filter(
        state__in=["done", "stopped"], preview__counts__already_there__gt=0
    ).update(links_owed=True)


def fill(apps: Any, schema_editor: Any) -> None:
    reopen(apps, schema_editor)
    fill_keys(apps, schema_editor)
    trace_spans(apps, schema_editor)
    mark_elapsed_readings(apps, schema_editor)
    link_starts(apps, schema_editor)
    mark_owed(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [("specimens", "0002_new_fields")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
