from typing import Any

from django.db import migrations, models
from django.db.models import F


def outdate_forecasts(apps: Any, schema_editor: Any) -> None:
    """Workers then judge each specimen by its set, and by its method as that is now."""
    waiting = {str(years): ["It is being judged afresh after an upgrade."] for years in (1, 10, 25, 50)}
    apps.get_model("predictions", "Forecast").objects.update(iso_reasons=waiting)
    specimens = apps.get_model("specimens", "Specimen").objects
    specimens.filter(forecast__isnull=False).update(data_version=F("data_version") + 1)


class Migration(migrations.Migration):
    dependencies = [("predictions", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="forecast",
            name="iso_reasons",
            field=models.JSONField(
                default=dict, help_text="By horizon in years: why the figure is not valid."
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="reportable_years",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.RunPython(outdate_forecasts, migrations.RunPython.noop),
    ]
