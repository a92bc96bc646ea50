import django.db.models.deletion
import django.db.models.functions.comparison
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import specimens.models.base
import specimens.models.text_keys


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0009_letterhead_and_contacts"),
    ]

    operations = [
        migrations.AddField(
            model_name="historicalsample",
            name="cement_class",
            field=models.CharField(
                blank=True,
                choices=[("R", "R: rapid"), ("N", "N: normal"), ("S", "S: slow")],
                help_text="By EN 1992-1-1, for estimating the final strength from early results. Empty counts as N.",
                max_length=1,
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="cement_class",
            field=models.CharField(
                blank=True,
                choices=[("R", "R: rapid"), ("N", "N: normal"), ("S", "S: slow")],
                help_text="By EN 1992-1-1, for estimating the final strength from early results. Empty counts as N.",
                max_length=1,
            ),
        ),
        migrations.CreateModel(
            name="HistoricalPreset",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "name",
                    models.CharField(
                        help_text="Such as: 150 mm cubes. The ages are shown after it.", max_length=100
                    ),
                ),
                (
                    "ages",
                    models.CharField(
                        help_text="One for each specimen, such as 7/28/28.",
                        max_length=100,
                        verbose_name="ages (days)",
                    ),
                ),
                (
                    "kind",
                    models.SlugField(
                        db_index=False, default="compression", max_length=30, verbose_name="test"
                    ),
                ),
                ("length_mm", specimens.models.base.Size(blank=True, null=True, verbose_name="length (mm)")),
                ("width_mm", specimens.models.base.Size(blank=True, null=True, verbose_name="width (mm)")),
                (
                    "diameter_mm",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="diameter (mm)"),
                ),
                (
                    "thickness_mm",
                    specimens.models.base.Size(
                        blank=True, null=True, verbose_name="thickness or height (mm)"
                    ),
                ),
                (
                    "curing",
                    models.CharField(blank=True, help_text="Such as: in water at 20 °C.", max_length=200),
                ),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.TextField(null=True)),
                (
                    "history_type",
                    models.CharField(
                        choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "historical booking preset",
                "verbose_name_plural": "historical booking presets",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalProjectSpecification",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "age_days",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Empty for any age.",
                        null=True,
                        verbose_name="at the age of (days)",
                    ),
                ),
                (
                    "min_mean",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="mean at least"),
                ),
                (
                    "min_single",
                    specimens.models.base.Quantity(
                        blank=True, null=True, verbose_name="each result at least"
                    ),
                ),
                (
                    "max_mean",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="mean at most"),
                ),
                (
                    "max_single",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="each result at most"),
                ),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.TextField(null=True)),
                (
                    "history_type",
                    models.CharField(
                        choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "material",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        help_text="Leave both empty for all that is tested in the project.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.material",
                        verbose_name="only for the material",
                    ),
                ),
                (
                    "mix",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        help_text="Its later revisions inherit the limits too.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.mixdesign",
                        verbose_name="only for the mix",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.project",
                    ),
                ),
                (
                    "property",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.property",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical project limit",
                "verbose_name_plural": "historical project limits",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Preset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "name",
                    models.CharField(
                        help_text="Such as: 150 mm cubes. The ages are shown after it.", max_length=100
                    ),
                ),
                (
                    "ages",
                    models.CharField(
                        help_text="One for each specimen, such as 7/28/28.",
                        max_length=100,
                        verbose_name="ages (days)",
                    ),
                ),
                (
                    "kind",
                    models.SlugField(
                        db_index=False, default="compression", max_length=30, verbose_name="test"
                    ),
                ),
                ("length_mm", specimens.models.base.Size(blank=True, null=True, verbose_name="length (mm)")),
                ("width_mm", specimens.models.base.Size(blank=True, null=True, verbose_name="width (mm)")),
                (
                    "diameter_mm",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="diameter (mm)"),
                ),
                (
                    "thickness_mm",
                    specimens.models.base.Size(
                        blank=True, null=True, verbose_name="thickness or height (mm)"
                    ),
                ),
                (
                    "curing",
                    models.CharField(blank=True, help_text="Such as: in water at 20 °C.", max_length=200),
                ),
                ("name_key", specimens.models.text_keys.TextKey()),
            ],
            options={
                "verbose_name": "booking preset",
                "ordering": ["pk"],
                "constraints": [
                    specimens.models.text_keys.UniqueText("name", "ages", name="preset_name_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="ProjectSpecification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "age_days",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Empty for any age.",
                        null=True,
                        verbose_name="at the age of (days)",
                    ),
                ),
                (
                    "min_mean",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="mean at least"),
                ),
                (
                    "min_single",
                    specimens.models.base.Quantity(
                        blank=True, null=True, verbose_name="each result at least"
                    ),
                ),
                (
                    "max_mean",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="mean at most"),
                ),
                (
                    "max_single",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="each result at most"),
                ),
                (
                    "material",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave both empty for all that is tested in the project.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="specimens.material",
                        verbose_name="only for the material",
                    ),
                ),
                (
                    "mix",
                    models.ForeignKey(
                        blank=True,
                        help_text="Its later revisions inherit the limits too.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="specimens.mixdesign",
                        verbose_name="only for the mix",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="specifications",
                        to="specimens.project",
                    ),
                ),
                (
                    "property",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="project_specifications",
                        to="specimens.property",
                    ),
                ),
            ],
            options={
                "verbose_name": "project limit",
                "ordering": ["property_id", "age_days", "pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("mix", None), ("material", None), _connector="OR"),
                        name="limit_is_for_mix_or_material",
                        violation_error_message="Choose a mix or a material, not both.",
                    ),
                    models.UniqueConstraint(
                        models.F("project"),
                        models.F("property"),
                        django.db.models.functions.comparison.Coalesce(
                            "mix", 0, output_field=models.BigIntegerField()
                        ),
                        django.db.models.functions.comparison.Coalesce(
                            "material", 0, output_field=models.BigIntegerField()
                        ),
                        django.db.models.functions.comparison.Coalesce(
                            "age_days", 0.0, output_field=models.FloatField()
                        ),
                        name="project_limit_once",
                        violation_error_message="The project has such limits already. Change those.",
                    ),
                ],
            },
        ),
    ]
