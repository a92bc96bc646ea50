import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("specimens", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CreepComparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("data_version", models.CharField(max_length=100)),
                ("settings", models.JSONField(help_text="Those of our forecaster.")),
                ("scores", models.JSONField(help_text="Every method, on the same held-out products.")),
                (
                    "in_sample",
                    models.JSONField(
                        help_text="The paper's models, on the readings that they were trained on."
                    ),
                ),
                (
                    "best_settings",
                    models.JSONField(help_text="For each of the paper's models, by held-out products."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Forecast",
            fields=[
                (
                    "specimen",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="forecast",
                        serialize=False,
                        to="specimens.specimen",
                    ),
                ),
                ("data_version", models.PositiveBigIntegerField()),
                ("computed_at", models.DateTimeField()),
                ("reading_count", models.PositiveIntegerField()),
                ("iso_mm", models.FloatField(null=True)),
                ("iso_valid", models.BooleanField(default=False)),
                ("ml_mm", models.FloatField(null=True)),
                ("ml_lower_mm", models.FloatField(null=True)),
                ("ml_upper_mm", models.FloatField(null=True)),
                ("learned", models.BooleanField(default=False)),
                ("approximate", models.BooleanField(default=True)),
                ("checked_until_days", models.FloatField(null=True)),
                (
                    "warnings",
                    models.JSONField(
                        default=list, help_text="Each has a kind, a message, and a day or null."
                    ),
                ),
                ("has_warnings", models.BooleanField(default=False)),
                (
                    "deformation_limit_mm",
                    models.FloatField(help_text="The project's, for this thickness.", null=True),
                ),
                (
                    "crosses_limit_day",
                    models.FloatField(help_text="When the ML forecast reaches that limit.", null=True),
                ),
                ("fit", models.JSONField(help_text="Findley's law, with the limits that it was judged by.")),
                (
                    "curve",
                    models.JSONField(
                        help_text="The thinned readings that models see; a new model needs no others."
                    ),
                ),
                ("drawn", models.JSONField(help_text="The readings that the chart shows.")),
                ("points", models.JSONField(help_text="Both forecasts as columns, by day.")),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("topic", models.CharField(help_text="What it predicts.", max_length=50)),
                ("number", models.PositiveIntegerField()),
                ("trained_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("rebuilt_at", models.DateTimeField(null=True)),
                ("data_version", models.CharField(max_length=100)),
                ("settings", models.JSONField(help_text="The estimator's parameters, its seed among them.")),
                ("libraries", models.JSONField()),
                ("summary", models.JSONField(default=dict, help_text="What it learned from.")),
                (
                    "scores",
                    models.JSONField(
                        help_text="On products that it never saw; null until measured.", null=True
                    ),
                ),
                ("pinned", models.BooleanField(default=False)),
                (
                    "withdrawn",
                    models.BooleanField(
                        default=False, help_text="A manager has rolled back to an earlier one."
                    ),
                ),
                ("fault", models.TextField(blank=True, help_text="Why it cannot be loaded.")),
            ],
        ),
        migrations.CreateModel(
            name="ModelDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("topic", models.CharField(max_length=50)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("pin", "Pinned"),
                            ("unpin", "Unpinned"),
                            ("roll_back", "Rolled back to"),
                            ("promote", "New settings were no worse, and replace the old"),
                            ("keep", "The settings stay: no others were as good"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Of the version that it is about.", null=True),
                ),
                (
                    "settings",
                    models.JSONField(
                        help_text="Those that trainings use from now on, if it sets any.", null=True
                    ),
                ),
                (
                    "trials",
                    models.JSONField(
                        default=list, help_text="The settings that a search tried, with their scores."
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "specimen",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="prediction",
                        serialize=False,
                        to="specimens.specimen",
                    ),
                ),
                ("data_version", models.PositiveBigIntegerField()),
                (
                    "models_used",
                    models.CharField(help_text="A digest of the versions that were in use.", max_length=32),
                ),
                ("computed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("planned", models.JSONField(default=list, help_text="What its planned tests should give.")),
                (
                    "surprises",
                    models.JSONField(default=list, help_text="Its results that lie far outside their band."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PropertyStudy",
            fields=[
                (
                    "property",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="study",
                        serialize=False,
                        to="specimens.property",
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("data_version", models.CharField(max_length=100)),
                ("summary", models.JSONField(help_text="What it learned from.")),
                ("content", models.JSONField(help_text="Its tables and the data of its charts.")),
            ],
            options={
                "verbose_name_plural": "property studies",
            },
        ),
        migrations.CreateModel(
            name="ModelContent",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="content",
                        serialize=False,
                        to="predictions.modelversion",
                    ),
                ),
                ("estimator", models.BinaryField()),
                ("training_data", models.JSONField()),
            ],
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("topic", "number"), name="model_number_once"),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("pinned", True)), fields=("topic",), name="one_pinned_model"
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="model",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="predictions.modelversion",
            ),
        ),
        migrations.AddField(
            model_name="modeldecision",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="forecast",
            index=models.Index(
                condition=models.Q(("has_warnings", True)),
                fields=["specimen"],
                name="forecasts_with_warnings",
            ),
        ),
    ]
