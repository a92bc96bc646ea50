"""Work out the new fields for what a lab has stored already."""

from typing import Any

from django.db import migrations

from specimens.collation import sort_key


def fill_keys(apps: Any, schema_editor: Any) -> None:
    reports = apps.get_model("labsys", "Report").objects
    for pk, title in list(reports.values_list("pk", "title")):
        reports.filter(pk=pk).update(title_key=sort_key(title))


class Migration(migrations.Migration):
    dependencies = [("labsys", "0002_new_fields")]
    operations = [migrations.RunPython(fill_keys, migrations.RunPython.noop)]
