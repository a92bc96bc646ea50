from datetime import timedelta
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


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


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0011_past_creep_tests"),
    ]

    operations = [
        migrations.AddField(
            model_name="importedrun",
            name="role",
            field=models.CharField(
                choices=[("made", "Made"), ("found", "Found"), ("changed", "Changed")],
                db_default="made",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="DeletedReading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("specimen_code", models.CharField(max_length=100, verbose_name="specimen")),
                ("observed_at", models.DateTimeField()),
                ("value_mm", models.FloatField(verbose_name="value as read")),
                ("from_gauge", models.BooleanField(verbose_name="is a gauge value")),
                ("is_strain", models.BooleanField(verbose_name="is a strain in %")),
                ("entered_at", models.DateTimeField()),
                ("corrected_to_mm", models.FloatField(null=True, verbose_name="corrected to")),
                ("reason", models.CharField(max_length=500)),
                ("voided_at", models.DateTimeField(db_index=True)),
                (
                    "entered_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "voided_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(link_starts, migrations.RunPython.noop),
    ]
