from typing import Any

from django.db import migrations
from django.db.models import F


def outdate_forecasts(apps: Any, schema_editor: Any) -> None:
    """Workers then store each set's verdict on the limit, and when it can stop."""
    specimens = apps.get_model("specimens", "Specimen").objects
    specimens.filter(forecast__isnull=False).update(data_version=F("data_version") + 1)


class Migration(migrations.Migration):
    dependencies = [("predictions", "0004_design_life")]
    operations = [migrations.RunPython(outdate_forecasts, migrations.RunPython.noop)]
