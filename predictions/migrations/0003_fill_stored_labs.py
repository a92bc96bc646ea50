"""Work out the new fields for what a lab has stored already."""

from typing import Any

from django.db import migrations
from django.db.models import F


def outdate_forecasts(apps: Any, schema_editor: Any) -> None:
    """Workers then judge each specimen by its set, and by its method as that is now."""
    waiting = {str(years): ["It is being judged afresh after an upgrade."] for years in (1, 10, 25, 50)}
    apps.get_model("predictions", "Forecast").objects.update(iso_reasons=waiting)
    specimens = apps.get_model("specimens", "Specimen").objects
    specimens.filter(forecast__isnull=False).update(data_version=F("data_version") + 1)


class Migration(migrations.Migration):
    dependencies = [("predictions", "0002_new_fields")]
    operations = [migrations.RunPython(outdate_forecasts, migrations.RunPython.noop)]
