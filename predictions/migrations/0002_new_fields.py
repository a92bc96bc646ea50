from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("predictions", "0001_initial"),
    ]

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
        migrations.AddField(
            model_name="modelversion",
            name="erased",
            field=models.BooleanField(
                default=False, help_text="It learned from a project that has opted out."
            ),
        ),
        migrations.AlterField(
            model_name="modeldecision",
            name="kind",
            field=models.CharField(
                choices=[
                    ("pin", "Pinned"),
                    ("unpin", "Unpinned"),
                    ("roll_back", "Rolled back to"),
                    ("erase", "A project opted out of learning, which erased"),
                    ("promote", "New settings were no worse, and replace the old"),
                    ("keep", "The settings stay: no others were as good"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="deformation_limit_pct",
            field=models.FloatField(help_text="The project's, for a curve of strains.", null=True),
        ),
        migrations.AddField(
            model_name="forecast",
            name="unit",
            field=models.CharField(
                default="mm",
                help_text="Of the curve and the points. With %, the fields in mm are empty.",
                max_length=2,
            ),
        ),
    ]
