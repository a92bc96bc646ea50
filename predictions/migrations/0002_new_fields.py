import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("predictions", "0001_initial"),
        ("specimens", "0005_constraints"),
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
        migrations.AddField(
            model_name="forecast",
            name="design_life_years",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="forecast",
            name="limit_outcome",
            field=models.TextField(blank=True, help_text="That verdict in words. Empty without a limit."),
        ),
        migrations.AddField(
            model_name="forecast",
            name="stop_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="forecast",
            name="stop_reason",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="forecast",
            name="stop_status",
            field=models.CharField(
                choices=[
                    ("now", "Can stop now"),
                    ("later", "Can stop"),
                    ("blocked", "Not reportable as it stands"),
                    ("never", "Never reportable"),
                    ("unknown", "No date to stop"),
                ],
                default="unknown",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="within_limit",
            field=models.BooleanField(help_text="The verdict on its set.", null=True),
        ),
        migrations.AddField(
            model_name="prediction",
            name="final",
            field=models.BooleanField(
                default=False, help_text="Its tests are done and checked, so a new model does not renew it."
            ),
        ),
        migrations.CreateModel(
            name="EarlyEstimate",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="early_estimate",
                        serialize=False,
                        to="specimens.sample",
                    ),
                ),
                ("data_version", models.TextField(help_text="Of the sample's specimens.")),
                ("history_version", models.CharField(help_text="Of what it learned from.", max_length=100)),
                ("computed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("age_days", models.FloatField(help_text="Of the latest early results.")),
                ("early_mpa", models.FloatField(help_text="Their mean.")),
                ("cement_class", models.CharField(max_length=1)),
                ("en1992_mpa", models.FloatField(help_text="At 28 days, by the curve of EN 1992-1-1.")),
                (
                    "ml_mpa",
                    models.FloatField(help_text="At 28 days, by what the lab's other samples gained."),
                ),
                ("lower_mpa", models.FloatField(help_text="Of the 90 % band of the mean.")),
                ("upper_mpa", models.FloatField()),
                ("learned_from", models.PositiveIntegerField(help_text="The number of finished samples.")),
                ("uses_recipe", models.BooleanField()),
                (
                    "simulated",
                    models.BooleanField(help_text="Its own results are simulated, or those it learned from."),
                ),
                ("at_least_mpa", models.FloatField(null=True)),
                ("at_most_mpa", models.FloatField(null=True)),
                (
                    "chance",
                    models.FloatField(help_text="That the set's mean lies within these, 0 to 1.", null=True),
                ),
                (
                    "set",
                    models.ForeignKey(
                        help_text="Of those still to be tested that have limits, the one least likely to meet them.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="specimens.specimenset",
                    ),
                ),
                ("expected_mpa", models.FloatField(help_text="At that age.", null=True)),
                (
                    "limit_age_days",
                    models.FloatField(help_text="At which that set is tested: 28 or more.", null=True),
                ),
            ],
        ),
    ]
