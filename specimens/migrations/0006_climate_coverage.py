from datetime import timedelta
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import specimens.models.base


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


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0005_sharing_with_clients"),
    ]

    operations = [
        migrations.AddField(
            model_name="creepmethod",
            name="climate_interval_hours",
            field=specimens.models.base.Size(
                default=84,
                help_text="A longer time is reported as a gap.",
                verbose_name="climate is read at least every (h)",
            ),
        ),
        migrations.AddField(
            model_name="historicalcreepmethod",
            name="climate_interval_hours",
            field=specimens.models.base.Size(
                default=84,
                help_text="A longer time is reported as a gap.",
                verbose_name="climate is read at least every (h)",
            ),
        ),
        migrations.CreateModel(
            name="LoggedSpan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "quantity",
                    models.CharField(
                        choices=[("temperature_c", "°C"), ("humidity_pct", "% RH")], max_length=20
                    ),
                ),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                (
                    "method",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="logged_spans",
                        to="specimens.creepmethod",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="logged_spans",
                        to="specimens.room",
                    ),
                ),
            ],
        ),
        migrations.RunPython(trace_spans, migrations.RunPython.noop),
    ]
