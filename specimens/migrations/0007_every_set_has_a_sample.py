import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("specimens", "0006_fill_samples")]
    operations = [
        migrations.AlterField(
            model_name="specimenset",
            name="sample",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="sets",
                to="specimens.sample",
            ),
        )
    ]
