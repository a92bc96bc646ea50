import django.core.validators
import django.db.models.deletion
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import specimens.models.base
import specimens.models.text_keys
import specimens.validators


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0004_unique_text_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="HistoricalSample",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("code", models.CharField(db_index=True, max_length=100)),
                (
                    "cast_at",
                    specimens.models.base.Moment(
                        blank=True,
                        help_text="Ages count from this moment.",
                        null=True,
                        validators=[specimens.validators.validate_not_future],
                        verbose_name="cast or made at",
                    ),
                ),
                (
                    "reference",
                    models.CharField(
                        blank=True,
                        help_text="The client's or the supplier's.",
                        max_length=100,
                        verbose_name="ticket or reference",
                    ),
                ),
                ("place", models.CharField(blank=True, help_text="Such as: slab, level 2.", max_length=200)),
                (
                    "sampled_by",
                    models.CharField(
                        blank=True, help_text="A person, a firm, or the client.", max_length=100
                    ),
                ),
                (
                    "sampled_at",
                    specimens.models.base.Moment(
                        blank=True,
                        help_text="Only if it was not taken when it was cast, as with a core.",
                        null=True,
                        validators=[specimens.validators.validate_not_future],
                    ),
                ),
                ("received_on", models.DateField(blank=True, null=True)),
                (
                    "condition",
                    models.CharField(
                        blank=True,
                        help_text="Such as: moist, undamaged.",
                        max_length=200,
                        verbose_name="state on receipt",
                    ),
                ),
                (
                    "strength_class",
                    models.CharField(
                        blank=True,
                        help_text="Such as C30/37, C30/37 at 56 d, or f′c 30 MPa.",
                        max_length=40,
                        verbose_name="class",
                    ),
                ),
                (
                    "slump_mm",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="slump (mm)",
                    ),
                ),
                (
                    "air_pct",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="air (%)",
                    ),
                ),
                (
                    "temperature_c",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-20),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="temperature (°C)",
                    ),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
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
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.material",
                    ),
                ),
                (
                    "mix",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.mixdesign",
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
            ],
            options={
                "verbose_name": "historical sample",
                "verbose_name_plural": "historical samples",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("code", models.CharField(max_length=100, unique=True)),
                (
                    "cast_at",
                    specimens.models.base.Moment(
                        blank=True,
                        help_text="Ages count from this moment.",
                        null=True,
                        validators=[specimens.validators.validate_not_future],
                        verbose_name="cast or made at",
                    ),
                ),
                (
                    "reference",
                    models.CharField(
                        blank=True,
                        help_text="The client's or the supplier's.",
                        max_length=100,
                        verbose_name="ticket or reference",
                    ),
                ),
                ("place", models.CharField(blank=True, help_text="Such as: slab, level 2.", max_length=200)),
                (
                    "sampled_by",
                    models.CharField(
                        blank=True, help_text="A person, a firm, or the client.", max_length=100
                    ),
                ),
                (
                    "sampled_at",
                    specimens.models.base.Moment(
                        blank=True,
                        help_text="Only if it was not taken when it was cast, as with a core.",
                        null=True,
                        validators=[specimens.validators.validate_not_future],
                    ),
                ),
                ("received_on", models.DateField(blank=True, null=True)),
                (
                    "condition",
                    models.CharField(
                        blank=True,
                        help_text="Such as: moist, undamaged.",
                        max_length=200,
                        verbose_name="state on receipt",
                    ),
                ),
                (
                    "strength_class",
                    models.CharField(
                        blank=True,
                        help_text="Such as C30/37, C30/37 at 56 d, or f′c 30 MPa.",
                        max_length=40,
                        verbose_name="class",
                    ),
                ),
                (
                    "slump_mm",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(300),
                        ],
                        verbose_name="slump (mm)",
                    ),
                ),
                (
                    "air_pct",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="air (%)",
                    ),
                ),
                (
                    "temperature_c",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(-20),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="temperature (°C)",
                    ),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
                ("code_key", specimens.models.text_keys.TextKey()),
                ("reference_key", specimens.models.text_keys.TextKey()),
                ("place_key", specimens.models.text_keys.TextKey()),
                (
                    "material",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="specimens.material",
                    ),
                ),
                (
                    "mix",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="specimens.mixdesign",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="samples",
                        to="specimens.project",
                    ),
                ),
            ],
            options={
                "ordering": ["code_key"],
            },
        ),
        migrations.AddField(
            model_name="historicalspecimenset",
            name="sample",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="specimens.sample",
            ),
        ),
        migrations.AddField(
            model_name="specimenset",
            name="sample",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="sets",
                to="specimens.sample",
            ),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["reference_key"], name="specimens_s_referen_7c94b2_idx"),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["project", "cast_at"], name="specimens_s_project_bfdee0_idx"),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("material", None), ("mix__isnull", False)),
                    models.Q(("material__isnull", False), ("mix", None)),
                    _connector="OR",
                ),
                name="sample_is_of_material_or_mix",
                violation_error_message="Choose either a material or a mix design.",
            ),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=specimens.models.text_keys.UniqueText("code", name="sample_code_once"),
        ),
    ]
