import django.db.models.deletion
from django.db import migrations, models

import specimens.models.text_keys


class Migration(migrations.Migration):
    dependencies = [
        ("labsys", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="historicalreport",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="labsys.report",
                verbose_name="merged into",
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="merged_into",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="merged",
                to="labsys.report",
                verbose_name="merged into",
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="title_key",
            field=specimens.models.text_keys.TextKey(),
        ),
    ]
