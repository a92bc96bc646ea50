from datetime import time
from typing import Any

from django.db import migrations, models


def mark_owed(apps: Any, schema_editor: Any) -> None:
    """Have workers redo the ages that rest on a date alone, and find the rows that imports share."""
    dated = models.Q(tested_at__time=time.min) | models.Q(specimen__set__cast_at__time=time.min)
    apps.get_model("specimens", "Result").objects.filter(dated, state="live").update(outcome_owed=True)
    apps.get_model("specimens", "Import").objects.filter(
        state__in=["done", "stopped"], preview__counts__already_there__gt=0
    ).update(links_owed=True)


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0012_import_provenance"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="links_owed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="The rows that it found there already are not recorded yet.",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="outcome_owed",
            field=models.BooleanField(
                db_default=False, default=False, help_text="An upgrade has outdated the outcome."
            ),
        ),
        migrations.RunPython(mark_owed, migrations.RunPython.noop),
    ]
