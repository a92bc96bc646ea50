from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0007_heartbeat"),
    ]

    operations = [
        migrations.AlterField(
            model_name="creepevent",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rezero", "Gauge re-zeroed"),
                    ("swap", "Gauge swapped"),
                    ("load_change", "Load changed"),
                    ("unloading", "Unloaded"),
                    ("collapse", "Collapsed"),
                    ("end", "Test ended"),
                    ("void", "Test voided"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="creeptest",
            name="state",
            field=models.CharField(
                choices=[
                    ("planned", "Not started"),
                    ("running", "Running"),
                    ("recovering", "Recovering"),
                    ("collapsed", "Collapsed"),
                    ("ended", "Ended"),
                    ("void", "Void"),
                ],
                default="planned",
                editable=False,
                max_length=12,
                verbose_name="status",
            ),
        ),
        migrations.AlterField(
            model_name="historicalcreepevent",
            name="kind",
            field=models.CharField(
                choices=[
                    ("rezero", "Gauge re-zeroed"),
                    ("swap", "Gauge swapped"),
                    ("load_change", "Load changed"),
                    ("unloading", "Unloaded"),
                    ("collapse", "Collapsed"),
                    ("end", "Test ended"),
                    ("void", "Test voided"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="historicalcreeptest",
            name="state",
            field=models.CharField(
                choices=[
                    ("planned", "Not started"),
                    ("running", "Running"),
                    ("recovering", "Recovering"),
                    ("collapsed", "Collapsed"),
                    ("ended", "Ended"),
                    ("void", "Void"),
                ],
                default="planned",
                editable=False,
                max_length=12,
                verbose_name="status",
            ),
        ),
    ]
