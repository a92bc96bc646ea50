from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef


def reopen(apps: Any, schema_editor: Any) -> None:
    """A test whose only results its method throws out, such as glue failures, is still to be done."""
    valid = apps.get_model("specimens", "Result").objects.filter(
        specimen=OuterRef("specimen"), kind=OuterRef("kind"), state="live", outcome__excluded=""
    )
    apps.get_model("specimens", "PlannedTest").objects.filter(~Exists(valid), done=True).update(done=False)


class Migration(migrations.Migration):
    dependencies = [("specimens", "0002_idempotency_keys")]
    operations = [migrations.RunPython(reopen, migrations.RunPython.noop)]
