from typing import Any

from django.db import migrations, models


def mark_elapsed_readings(apps: Any, schema_editor: Any) -> None:
    """Mark the readings of files that had times under load and no dates. An import's preview tells which."""
    readings = apps.get_model("specimens", "Reading").objects
    for record in apps.get_model("specimens", "Import").objects.filter(kind="readings").iterator(20):
        meanings = {column["meaning"] for column in record.preview.get("columns", [])}
        if "elapsed_days" in meanings and "observed_at" not in meanings:
            for run in record.runs.filter(model="specimens.reading"):
                readings.filter(pk__range=(run.first_id, run.last_id)).update(from_elapsed=True)


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0010_past_results"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="creeptest",
            name="started_test_has_loading_time",
        ),
        migrations.AddField(
            model_name="creeptest",
            name="is_past",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It had ended when it was entered.",
                verbose_name="past test",
            ),
        ),
        migrations.AddField(
            model_name="creeptest",
            name="last_strain_pct",
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="historicalcreeptest",
            name="is_past",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It had ended when it was entered.",
                verbose_name="past test",
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="from_elapsed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It was given as a time under load, so it moves with the loading.",
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="is_strain",
            field=models.BooleanField(
                db_default=False, default=False, help_text="The value is in %, not mm."
            ),
        ),
        migrations.AddConstraint(
            model_name="creeptest",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("is_past", False), ("loaded_at", None), ("state", "planned")),
                    models.Q(
                        models.Q(("state", "planned"), _negated=True),
                        models.Q(("loaded_at__isnull", False), ("is_past", True), _connector="OR"),
                    ),
                    _connector="OR",
                ),
                name="started_test_has_loading_time",
                violation_error_message="A test has a loading time once it is started, and only then.",
            ),
        ),
        migrations.RunPython(mark_elapsed_readings, migrations.RunPython.noop),
    ]
