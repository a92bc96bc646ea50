import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import specimens.models.base
import specimens.validators


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "username",
                    models.CharField(
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="As printed on reports.",
                        max_length=150,
                        verbose_name="full name",
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("client", "Client (reads own projects)"),
                            ("technician", "Technician (works on own projects)"),
                            ("manager", "Manager (whole lab)"),
                            ("administrator", "Administrator (whole lab, and people)"),
                        ],
                        default="technician",
                        max_length=20,
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True, help_text="Untick when someone leaves.", verbose_name="may sign in"
                    ),
                ),
            ],
            options={
                "verbose_name": "person",
                "verbose_name_plural": "people",
                "ordering": ["username"],
            },
        ),
        migrations.CreateModel(
            name="CreepMethod",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "schedule",
                    models.CharField(
                        choices=[
                            ("standard", "The standard's"),
                            ("koo", "That of Koo et al."),
                            ("own", "The lab's own, below"),
                        ],
                        default="standard",
                        max_length=10,
                        verbose_name="reading schedule",
                    ),
                ),
                (
                    "own_schedule",
                    models.TextField(
                        blank=True,
                        help_text="Such as: 1 min, 1 h, 1, 2, 7, 14 d.",
                        validators=[specimens.validators.validate_schedule],
                    ),
                ),
                (
                    "fit_from_hours",
                    specimens.models.base.Size(default=168, verbose_name="fit readings from (h)"),
                ),
                (
                    "early_tolerance_hours",
                    specimens.models.base.Size(default=12, verbose_name="a reading may be early by (h)"),
                ),
                (
                    "min_r2",
                    specimens.models.base.Size(
                        default=0.9,
                        validators=[django.core.validators.MaxValueValidator(1)],
                        verbose_name="least r²",
                    ),
                ),
                (
                    "min_test_days",
                    specimens.models.base.Size(default=90, verbose_name="shortest test (days)"),
                ),
                (
                    "max_extrapolation",
                    specimens.models.base.Size(default=30, verbose_name="longest horizon, in test lengths"),
                ),
                (
                    "min_points",
                    models.PositiveSmallIntegerField(default=5, verbose_name="fewest points in a fit"),
                ),
                (
                    "gauge_division_mm",
                    specimens.models.base.Size(default=0.01, verbose_name="gauge division (mm)"),
                ),
                (
                    "replicates",
                    models.PositiveSmallIntegerField(default=3, verbose_name="specimens in a set"),
                ),
                (
                    "temperature_c",
                    specimens.models.base.Quantity(default=23, verbose_name="temperature (°C)"),
                ),
                ("temperature_tolerance_c", specimens.models.base.Size(default=2, verbose_name="± (°C)")),
                (
                    "humidity_pct",
                    specimens.models.base.Size(default=50, verbose_name="relative humidity (%)"),
                ),
                ("humidity_tolerance_pct", specimens.models.base.Size(default=5, verbose_name="± (%)")),
                (
                    "excursions_owed",
                    models.BooleanField(
                        default=False,
                        editable=False,
                        help_text="A worker has yet to judge the climate by these limits.",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Instrument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("code", models.CharField(max_length=50, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("gauge", "Gauge"),
                            ("press", "Testing machine"),
                            ("hopkinson_bar", "Hopkinson bar"),
                            ("pull_off_tester", "Pull-off tester"),
                            ("climate_sensor", "Climate sensor"),
                            ("other", "Other"),
                        ],
                        default="gauge",
                        max_length=20,
                    ),
                ),
                ("description", models.CharField(blank=True, help_text="Maker and model.", max_length=200)),
                ("serial_number", models.CharField(blank=True, max_length=100)),
                (
                    "in_service",
                    models.BooleanField(default=True, help_text="Untick to stop its calibration reminders."),
                ),
                (
                    "valid_until",
                    models.DateField(editable=False, null=True, verbose_name="calibration valid until"),
                ),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="Lab",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(blank=True, help_text="As printed on reports.", max_length=200)),
                ("address", models.TextField(blank=True, max_length=1000)),
                (
                    "one_person",
                    models.BooleanField(
                        default=False,
                        help_text="Lets the author of a report approve it.",
                        verbose_name="one-person lab",
                    ),
                ),
                ("is_demo", models.BooleanField(default=False, editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "verbose_name": "lab details",
                "verbose_name_plural": "lab details",
            },
        ),
        migrations.CreateModel(
            name="LoadLevel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "stress_kpa",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="stress (kPa)"),
                ),
                ("force_n", specimens.models.base.Size(blank=True, null=True, verbose_name="or force (N)")),
                (
                    "weights_kg",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="or weights (kg)"),
                ),
                (
                    "plate_kg",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="with a plate of (kg)",
                    ),
                ),
            ],
            options={
                "ordering": ["project_id", "stress_kpa", "force_n", "weights_kg"],
            },
        ),
        migrations.CreateModel(
            name="Material",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("product", "Product"), ("ingredient", "Ingredient")],
                        default="product",
                        max_length=20,
                    ),
                ),
                (
                    "family",
                    models.CharField(blank=True, help_text="Such as EPS, XPS, PE or cement.", max_length=100),
                ),
                (
                    "density_kg_m3",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="density (kg/m³)"),
                ),
                (
                    "particle_min_mm",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="smallest particles (mm)",
                    ),
                ),
                (
                    "particle_max_mm",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="largest particles (mm)"),
                ),
                (
                    "cost_per_kg",
                    specimens.models.base.Quantity(
                        blank=True,
                        help_text="In the lab's one currency. Clients never see it.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="cost per kg",
                    ),
                ),
                (
                    "co2_kg_per_kg",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="CO₂ (kg per kg)"),
                ),
                (
                    "surface",
                    models.CharField(blank=True, help_text="Such as flat or corrugated.", max_length=100),
                ),
                (
                    "elastic_modulus_mpa",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="tangent modulus (MPa)"),
                ),
                (
                    "modulus_strain",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Such as 0.30.",
                        null=True,
                        verbose_name="strain at that modulus",
                    ),
                ),
                (
                    "limit_pct",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Where it stops compressing, if known. The ML forecast stays below this, or the thickness.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="compression limit (% of thickness)",
                    ),
                ),
                (
                    "descriptors",
                    specimens.models.base.Descriptors(
                        blank=True,
                        default=dict,
                        help_text='Anything else that models may learn from, such as {"cell_size_mm": 0.4}.',
                        verbose_name="further descriptors",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Pulse",
            fields=[
                (
                    "queue",
                    models.CharField(
                        choices=[("quick", "Quick"), ("long", "Long")],
                        max_length=10,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="SentForm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("led_to", models.TextField()),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="AccessChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=50)),
                ("old", models.TextField(blank=True)),
                ("new", models.TextField(blank=True)),
                ("reason", models.CharField(blank=True, max_length=500)),
                ("made_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "person's access",
                "verbose_name_plural": "people's access",
            },
        ),
        migrations.CreateModel(
            name="BreakingMethod",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("kind", models.SlugField(max_length=30, verbose_name="test")),
                ("name", models.CharField(max_length=100)),
                (
                    "limits",
                    models.JSONField(
                        blank=True, default=dict, help_text="Those left out take their defaults."
                    ),
                ),
            ],
            options={
                "verbose_name": "test method",
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "name"), name="method_once_per_test")
                ],
            },
        ),
        migrations.CreateModel(
            name="CreepTest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("rig", models.CharField(blank=True, max_length=30)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("planned", "Not started"),
                            ("running", "Running"),
                            ("recovering", "Recovering"),
                            ("collapsed", "Collapsed"),
                            ("ended", "Ended"),
                        ],
                        default="planned",
                        editable=False,
                        max_length=12,
                        verbose_name="status",
                    ),
                ),
                (
                    "loaded_at",
                    specimens.models.base.Moment(
                        blank=True, null=True, validators=[specimens.validators.validate_not_future]
                    ),
                ),
                (
                    "constant_until",
                    specimens.models.base.Moment(
                        editable=False, help_text="Later readings enter no fit or training.", null=True
                    ),
                ),
                (
                    "unloaded_at",
                    specimens.models.base.Moment(
                        editable=False, help_text="Later readings are of its recovery.", null=True
                    ),
                ),
                (
                    "ended_at",
                    specimens.models.base.Moment(
                        editable=False, help_text="Later readings are refused.", null=True
                    ),
                ),
                (
                    "x0_mm",
                    specimens.models.base.Quantity(
                        blank=True,
                        help_text="Only if the reading at 60 s was not logged as a reading.",
                        null=True,
                        verbose_name="X0 (mm)",
                    ),
                ),
                (
                    "x0_derived",
                    models.BooleanField(default=False, verbose_name="X0 is derived, not measured"),
                ),
                (
                    "limit_mm",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="If it differs from the material's.",
                        null=True,
                        verbose_name="compression limit (mm)",
                    ),
                ),
                ("reading_count", models.PositiveIntegerField(default=0, editable=False)),
                ("last_read_at", models.DateTimeField(editable=False, null=True)),
                ("last_deformation_mm", models.FloatField(editable=False, null=True)),
                ("next_due_at", models.DateTimeField(editable=False, null=True)),
                ("due_from", models.DateTimeField(editable=False, null=True)),
                ("overdue_at", models.DateTimeField(editable=False, null=True)),
                (
                    "method",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tests",
                        to="specimens.creepmethod",
                    ),
                ),
                (
                    "load_level",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tests",
                        to="specimens.loadlevel",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="HistoricalBreakingMethod",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("kind", models.SlugField(max_length=30, verbose_name="test")),
                ("name", models.CharField(max_length=100)),
                (
                    "limits",
                    models.JSONField(
                        blank=True, default=dict, help_text="Those left out take their defaults."
                    ),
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
                "verbose_name": "historical test method",
                "verbose_name_plural": "historical test methods",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalCreepMethod",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(db_index=True, max_length=100)),
                (
                    "schedule",
                    models.CharField(
                        choices=[
                            ("standard", "The standard's"),
                            ("koo", "That of Koo et al."),
                            ("own", "The lab's own, below"),
                        ],
                        default="standard",
                        max_length=10,
                        verbose_name="reading schedule",
                    ),
                ),
                (
                    "own_schedule",
                    models.TextField(
                        blank=True,
                        help_text="Such as: 1 min, 1 h, 1, 2, 7, 14 d.",
                        validators=[specimens.validators.validate_schedule],
                    ),
                ),
                (
                    "fit_from_hours",
                    specimens.models.base.Size(default=168, verbose_name="fit readings from (h)"),
                ),
                (
                    "early_tolerance_hours",
                    specimens.models.base.Size(default=12, verbose_name="a reading may be early by (h)"),
                ),
                (
                    "min_r2",
                    specimens.models.base.Size(
                        default=0.9,
                        validators=[django.core.validators.MaxValueValidator(1)],
                        verbose_name="least r²",
                    ),
                ),
                (
                    "min_test_days",
                    specimens.models.base.Size(default=90, verbose_name="shortest test (days)"),
                ),
                (
                    "max_extrapolation",
                    specimens.models.base.Size(default=30, verbose_name="longest horizon, in test lengths"),
                ),
                (
                    "min_points",
                    models.PositiveSmallIntegerField(default=5, verbose_name="fewest points in a fit"),
                ),
                (
                    "gauge_division_mm",
                    specimens.models.base.Size(default=0.01, verbose_name="gauge division (mm)"),
                ),
                (
                    "replicates",
                    models.PositiveSmallIntegerField(default=3, verbose_name="specimens in a set"),
                ),
                (
                    "temperature_c",
                    specimens.models.base.Quantity(default=23, verbose_name="temperature (°C)"),
                ),
                ("temperature_tolerance_c", specimens.models.base.Size(default=2, verbose_name="± (°C)")),
                (
                    "humidity_pct",
                    specimens.models.base.Size(default=50, verbose_name="relative humidity (%)"),
                ),
                ("humidity_tolerance_pct", specimens.models.base.Size(default=5, verbose_name="± (%)")),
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
                "verbose_name": "historical creep method",
                "verbose_name_plural": "historical creep methods",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalImport",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=255, verbose_name="file name")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("specimens", "Specimens"),
                            ("readings", "Creep readings"),
                            ("climate", "Climate"),
                            ("mixes", "Mix designs"),
                            ("results", "Test results"),
                        ],
                        max_length=20,
                        verbose_name="contents",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=list, verbose_name="how to read it")),
                ("uploaded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
                ("voided_at", models.DateTimeField(blank=True, null=True)),
                (
                    "void_reason",
                    models.CharField(blank=True, max_length=400, verbose_name="why it was voided"),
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
                    "uploaded_by",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "historical import",
                "verbose_name_plural": "historical imports",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalInstrument",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("code", models.CharField(db_index=True, max_length=50)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("gauge", "Gauge"),
                            ("press", "Testing machine"),
                            ("hopkinson_bar", "Hopkinson bar"),
                            ("pull_off_tester", "Pull-off tester"),
                            ("climate_sensor", "Climate sensor"),
                            ("other", "Other"),
                        ],
                        default="gauge",
                        max_length=20,
                    ),
                ),
                ("description", models.CharField(blank=True, help_text="Maker and model.", max_length=200)),
                ("serial_number", models.CharField(blank=True, max_length=100)),
                (
                    "in_service",
                    models.BooleanField(default=True, help_text="Untick to stop its calibration reminders."),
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
                "verbose_name": "historical instrument",
                "verbose_name_plural": "historical instruments",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalLab",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(blank=True, help_text="As printed on reports.", max_length=200)),
                ("address", models.TextField(blank=True, max_length=1000)),
                (
                    "one_person",
                    models.BooleanField(
                        default=False,
                        help_text="Lets the author of a report approve it.",
                        verbose_name="one-person lab",
                    ),
                ),
                ("is_demo", models.BooleanField(default=False, editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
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
                "verbose_name": "historical lab details",
                "verbose_name_plural": "historical lab details",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalMapping",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("specimens", "Specimens"),
                            ("readings", "Creep readings"),
                            ("climate", "Climate"),
                            ("mixes", "Mix designs"),
                            ("results", "Test results"),
                        ],
                        max_length=20,
                        verbose_name="contents",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=list, verbose_name="how to read it")),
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
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "historical import mapping",
                "verbose_name_plural": "historical import mappings",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalProject",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "code",
                    models.CharField(
                        db_index=True,
                        help_text="Short: the codes of new specimens start with it.",
                        max_length=20,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w.-]+\\Z", "Use letters, digits, points and hyphens."
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("client", models.CharField(blank=True, max_length=200)),
                ("client_address", models.TextField(blank=True, max_length=1000)),
                (
                    "deformation_limit_pct",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Readings and forecasts beyond it are flagged.",
                        null=True,
                        verbose_name="deformation limit (% of thickness)",
                    ),
                ),
                (
                    "learn_from",
                    models.BooleanField(
                        default=True,
                        help_text="Untick if the client has not agreed to that.",
                        verbose_name="models may learn from it",
                    ),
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
                "verbose_name": "historical project",
                "verbose_name_plural": "historical projects",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalProperty",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(help_text="Such as: Slump.", max_length=100)),
                ("unit", models.CharField(blank=True, max_length=20)),
                (
                    "lowest",
                    specimens.models.base.Quantity(
                        blank=True, null=True, verbose_name="lowest plausible value"
                    ),
                ),
                (
                    "highest",
                    specimens.models.base.Quantity(
                        blank=True,
                        help_text="A value beyond these is questioned.",
                        null=True,
                        verbose_name="highest plausible value",
                    ),
                ),
                (
                    "step",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Unless its test method says.",
                        null=True,
                        verbose_name="report to the nearest",
                    ),
                ),
                ("key", models.SlugField(blank=True, editable=False, max_length=30)),
                ("built_in", models.BooleanField(default=False, editable=False)),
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
                "verbose_name": "historical property",
                "verbose_name_plural": "historical properties",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalRoom",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "name",
                    models.CharField(
                        db_index=True, help_text="A logger names the room by this.", max_length=100
                    ),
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
                    "sensor",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        limit_choices_to={"kind": "climate_sensor"},
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical room",
                "verbose_name_plural": "historical rooms",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalGaugeSegment",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "starts_at",
                    specimens.models.base.Moment(
                        blank=True, help_text="Empty for the setting at loading.", null=True
                    ),
                ),
                (
                    "direction",
                    models.SmallIntegerField(choices=[(1, "Counts up"), (-1, "Counts down")], default=1),
                ),
                (
                    "zero_mm",
                    specimens.models.base.Quantity(default=0, verbose_name="gauge value at the start (mm)"),
                ),
                (
                    "base_mm",
                    specimens.models.base.Quantity(default=0, verbose_name="deformation at the start (mm)"),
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
                    "test",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.creeptest",
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.instrument",
                        verbose_name="gauge",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical gauge setting",
                "verbose_name_plural": "historical gauge settings",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalCalibration",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("calibrated_on", models.DateField()),
                (
                    "outcome",
                    models.CharField(choices=[("passed", "Passed"), ("failed", "Failed")], max_length=10),
                ),
                ("valid_until", models.DateField(blank=True, help_text="Only if it passed.", null=True)),
                (
                    "certificate",
                    models.CharField(blank=True, help_text="Its number, and who issued it.", max_length=200),
                ),
                (
                    "remarks",
                    models.CharField(
                        blank=True, help_text="Such as the error that was found.", max_length=500
                    ),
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
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical calibration",
                "verbose_name_plural": "historical calibrations",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalBarSetup",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("diameter_mm", specimens.models.base.Size(verbose_name="bars' diameter (mm)")),
                ("modulus_gpa", specimens.models.base.Size(verbose_name="bars' modulus (GPa)")),
                ("density_kg_m3", specimens.models.base.Size(verbose_name="bars' density (kg/m³)")),
                (
                    "incident_gauge_mm",
                    specimens.models.base.Size(verbose_name="incident gauge to specimen (mm)"),
                ),
                (
                    "transmitted_gauge_mm",
                    specimens.models.base.Size(verbose_name="specimen to transmitted gauge (mm)"),
                ),
                (
                    "strain_per_unit",
                    specimens.models.base.Size(
                        help_text="Of the trace's values, such as strain per volt.",
                        verbose_name="strain per unit",
                    ),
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
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        limit_choices_to={"kind": "hopkinson_bar"},
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical bar set-up",
                "verbose_name_plural": "historical bar set-ups",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="GaugeSegment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "starts_at",
                    specimens.models.base.Moment(
                        blank=True, help_text="Empty for the setting at loading.", null=True
                    ),
                ),
                (
                    "direction",
                    models.SmallIntegerField(choices=[(1, "Counts up"), (-1, "Counts down")], default=1),
                ),
                (
                    "zero_mm",
                    specimens.models.base.Quantity(default=0, verbose_name="gauge value at the start (mm)"),
                ),
                (
                    "base_mm",
                    specimens.models.base.Quantity(default=0, verbose_name="deformation at the start (mm)"),
                ),
                (
                    "test",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="specimens.creeptest",
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="segments",
                        to="specimens.instrument",
                        verbose_name="gauge",
                    ),
                ),
            ],
            options={
                "verbose_name": "gauge setting",
                "ordering": [models.OrderBy(models.F("starts_at"), nulls_first=True)],
            },
        ),
        migrations.CreateModel(
            name="Calibration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("calibrated_on", models.DateField()),
                (
                    "outcome",
                    models.CharField(choices=[("passed", "Passed"), ("failed", "Failed")], max_length=10),
                ),
                ("valid_until", models.DateField(blank=True, help_text="Only if it passed.", null=True)),
                (
                    "certificate",
                    models.CharField(blank=True, help_text="Its number, and who issued it.", max_length=200),
                ),
                (
                    "remarks",
                    models.CharField(
                        blank=True, help_text="Such as the error that was found.", max_length=500
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calibrations",
                        to="specimens.instrument",
                    ),
                ),
            ],
            options={
                "ordering": ["calibrated_on", "pk"],
            },
        ),
        migrations.CreateModel(
            name="BarSetup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("diameter_mm", specimens.models.base.Size(verbose_name="bars' diameter (mm)")),
                ("modulus_gpa", specimens.models.base.Size(verbose_name="bars' modulus (GPa)")),
                ("density_kg_m3", specimens.models.base.Size(verbose_name="bars' density (kg/m³)")),
                (
                    "incident_gauge_mm",
                    specimens.models.base.Size(verbose_name="incident gauge to specimen (mm)"),
                ),
                (
                    "transmitted_gauge_mm",
                    specimens.models.base.Size(verbose_name="specimen to transmitted gauge (mm)"),
                ),
                (
                    "strain_per_unit",
                    specimens.models.base.Size(
                        help_text="Of the trace's values, such as strain per volt.",
                        verbose_name="strain per unit",
                    ),
                ),
                (
                    "instrument",
                    models.OneToOneField(
                        limit_choices_to={"kind": "hopkinson_bar"},
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bar_setup",
                        to="specimens.instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "bar set-up",
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=50)),
                ("subject", models.BigIntegerField(help_text="The id of what it works on.", null=True)),
                (
                    "version",
                    models.CharField(
                        blank=True, help_text="The state of the data that it is for.", max_length=100
                    ),
                ),
                ("payload", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("run_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("awaits_quiet", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease", models.UUIDField(null=True)),
                ("lease_until", models.DateTimeField(null=True)),
                ("progress", models.FloatField(default=0)),
                ("message", models.CharField(blank=True, max_length=200)),
                ("error", models.TextField(blank=True)),
                ("result", models.JSONField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "requested_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "background job",
            },
        ),
        migrations.CreateModel(
            name="HistoricalCreepEvent",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("rezero", "Gauge re-zeroed"),
                            ("swap", "Gauge swapped"),
                            ("load_change", "Load changed"),
                            ("unloading", "Unloaded"),
                            ("collapse", "Collapsed"),
                            ("end", "Test ended"),
                        ],
                        max_length=20,
                    ),
                ),
                ("happened_at", specimens.models.base.Moment()),
                ("why", models.CharField(max_length=500, verbose_name="reason")),
                (
                    "gauge_before_mm",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="gauge before (mm)"),
                ),
                (
                    "gauge_after_mm",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="gauge after (mm)"),
                ),
                (
                    "direction",
                    models.SmallIntegerField(
                        blank=True, choices=[(1, "Counts up"), (-1, "Counts down")], null=True
                    ),
                ),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("undone", models.BooleanField(default=False, editable=False)),
                ("why_undone", models.CharField(blank=True, editable=False, max_length=500)),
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
                    "entered_by",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                    "test",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.creeptest",
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.instrument",
                        verbose_name="new gauge",
                    ),
                ),
                (
                    "load_level",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.loadlevel",
                        verbose_name="new load",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical event",
                "verbose_name_plural": "historical events",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="CreepEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("rezero", "Gauge re-zeroed"),
                            ("swap", "Gauge swapped"),
                            ("load_change", "Load changed"),
                            ("unloading", "Unloaded"),
                            ("collapse", "Collapsed"),
                            ("end", "Test ended"),
                        ],
                        max_length=20,
                    ),
                ),
                ("happened_at", specimens.models.base.Moment()),
                ("why", models.CharField(max_length=500, verbose_name="reason")),
                (
                    "gauge_before_mm",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="gauge before (mm)"),
                ),
                (
                    "gauge_after_mm",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="gauge after (mm)"),
                ),
                (
                    "direction",
                    models.SmallIntegerField(
                        blank=True, choices=[(1, "Counts up"), (-1, "Counts down")], null=True
                    ),
                ),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("undone", models.BooleanField(default=False, editable=False)),
                ("why_undone", models.CharField(blank=True, editable=False, max_length=500)),
                (
                    "entered_by",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="specimens.creeptest",
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="specimens.instrument",
                        verbose_name="new gauge",
                    ),
                ),
                (
                    "load_level",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="specimens.loadlevel",
                        verbose_name="new load",
                    ),
                ),
            ],
            options={
                "verbose_name": "event",
                "ordering": ["happened_at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Mapping",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("specimens", "Specimens"),
                            ("readings", "Creep readings"),
                            ("climate", "Climate"),
                            ("mixes", "Mix designs"),
                            ("results", "Test results"),
                        ],
                        max_length=20,
                        verbose_name="contents",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=list, verbose_name="how to read it")),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "import mapping",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="MixDesign",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=200)),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        help_text="Printed on the batch sheet.",
                        max_length=2000,
                        verbose_name="how to mix",
                    ),
                ),
                ("recipe", models.TextField(blank=True, editable=False)),
                ("revision", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "original",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to="specimens.mixdesign",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "revision"],
            },
        ),
        migrations.CreateModel(
            name="MixComponent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "amount",
                    specimens.models.base.Quantity(validators=[django.core.validators.MinValueValidator(0)]),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("parts", "parts by mass"),
                            ("kg_m3", "kg/m³"),
                            ("pct_whole", "% of the whole"),
                            ("pct_rest", "% of the rest"),
                            ("pct_of", "% of the base components"),
                        ],
                        default="parts",
                        max_length=20,
                    ),
                ),
                (
                    "is_base",
                    models.BooleanField(
                        default=False, help_text="Such as a resin's two parts.", verbose_name="base component"
                    ),
                ),
                (
                    "fraction",
                    models.FloatField(
                        editable=False, help_text="Its share of the whole by mass, from 0 to 1."
                    ),
                ),
                (
                    "material",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="components",
                        to="specimens.material",
                    ),
                ),
                (
                    "mix",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="components",
                        to="specimens.mixdesign",
                    ),
                ),
            ],
            options={
                "verbose_name": "mix component",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "code",
                    models.CharField(
                        help_text="Short: the codes of new specimens start with it.",
                        max_length=20,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[\\w.-]+\\Z", "Use letters, digits, points and hyphens."
                            )
                        ],
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("client", models.CharField(blank=True, max_length=200)),
                ("client_address", models.TextField(blank=True, max_length=1000)),
                (
                    "deformation_limit_pct",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Readings and forecasts beyond it are flagged.",
                        null=True,
                        verbose_name="deformation limit (% of thickness)",
                    ),
                ),
                (
                    "learn_from",
                    models.BooleanField(
                        default=True,
                        help_text="Untick if the client has not agreed to that.",
                        verbose_name="models may learn from it",
                    ),
                ),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Technicians and clients see only the projects that they are members of.",
                        related_name="projects",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="project",
            field=models.ForeignKey(
                blank=True,
                help_text="A manager may leave this empty, to share the mix with all staff.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="specimens.project",
            ),
        ),
        migrations.AddField(
            model_name="material",
            name="project",
            field=models.ForeignKey(
                blank=True,
                help_text="A manager may leave this empty, to share the material with all staff.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="specimens.project",
            ),
        ),
        migrations.AddField(
            model_name="loadlevel",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="load_levels",
                to="specimens.project",
            ),
        ),
        migrations.CreateModel(
            name="HistoricalSpecimenSet",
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
                    "curing",
                    models.CharField(blank=True, help_text="Such as: in water at 20 °C.", max_length=200),
                ),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        help_text="Whose data these are, if they were not measured here.",
                        max_length=500,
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
                "verbose_name": "historical set",
                "verbose_name_plural": "historical sets",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalMixDesign",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=200)),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        help_text="Printed on the batch sheet.",
                        max_length=2000,
                        verbose_name="how to mix",
                    ),
                ),
                ("recipe", models.TextField(blank=True, editable=False)),
                ("revision", models.PositiveIntegerField(default=1, editable=False)),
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
                    "original",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        editable=False,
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
                        help_text="A manager may leave this empty, to share the mix with all staff.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical mix design",
                "verbose_name_plural": "historical mix designs",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalMaterial",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("product", "Product"), ("ingredient", "Ingredient")],
                        default="product",
                        max_length=20,
                    ),
                ),
                (
                    "family",
                    models.CharField(blank=True, help_text="Such as EPS, XPS, PE or cement.", max_length=100),
                ),
                (
                    "density_kg_m3",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="density (kg/m³)"),
                ),
                (
                    "particle_min_mm",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="smallest particles (mm)",
                    ),
                ),
                (
                    "particle_max_mm",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="largest particles (mm)"),
                ),
                (
                    "cost_per_kg",
                    specimens.models.base.Quantity(
                        blank=True,
                        help_text="In the lab's one currency. Clients never see it.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="cost per kg",
                    ),
                ),
                (
                    "co2_kg_per_kg",
                    specimens.models.base.Quantity(blank=True, null=True, verbose_name="CO₂ (kg per kg)"),
                ),
                (
                    "surface",
                    models.CharField(blank=True, help_text="Such as flat or corrugated.", max_length=100),
                ),
                (
                    "elastic_modulus_mpa",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="tangent modulus (MPa)"),
                ),
                (
                    "modulus_strain",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Such as 0.30.",
                        null=True,
                        verbose_name="strain at that modulus",
                    ),
                ),
                (
                    "limit_pct",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Where it stops compressing, if known. The ML forecast stays below this, or the thickness.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="compression limit (% of thickness)",
                    ),
                ),
                (
                    "descriptors",
                    specimens.models.base.Descriptors(
                        blank=True,
                        default=dict,
                        help_text='Anything else that models may learn from, such as {"cell_size_mm": 0.4}.',
                        verbose_name="further descriptors",
                    ),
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
                    "project",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        help_text="A manager may leave this empty, to share the material with all staff.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical material",
                "verbose_name_plural": "historical materials",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalLoadLevel",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "stress_kpa",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="stress (kPa)"),
                ),
                ("force_n", specimens.models.base.Size(blank=True, null=True, verbose_name="or force (N)")),
                (
                    "weights_kg",
                    specimens.models.base.Size(blank=True, null=True, verbose_name="or weights (kg)"),
                ),
                (
                    "plate_kg",
                    specimens.models.base.Quantity(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="with a plate of (kg)",
                    ),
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
                "verbose_name": "historical load level",
                "verbose_name_plural": "historical load levels",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Property",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(help_text="Such as: Slump.", max_length=100)),
                ("unit", models.CharField(blank=True, max_length=20)),
                (
                    "lowest",
                    specimens.models.base.Quantity(
                        blank=True, null=True, verbose_name="lowest plausible value"
                    ),
                ),
                (
                    "highest",
                    specimens.models.base.Quantity(
                        blank=True,
                        help_text="A value beyond these is questioned.",
                        null=True,
                        verbose_name="highest plausible value",
                    ),
                ),
                (
                    "step",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Unless its test method says.",
                        null=True,
                        verbose_name="report to the nearest",
                    ),
                ),
                ("key", models.SlugField(blank=True, editable=False, max_length=30, unique=True)),
                ("built_in", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name_plural": "properties",
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="property_named_once",
                        violation_error_message="There is such a property already.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("observed_at", models.DateTimeField()),
                ("value_mm", models.FloatField(verbose_name="value as read (mm)")),
                (
                    "from_gauge",
                    models.BooleanField(
                        help_text="Whether the value is the gauge's, or already a deformation."
                    ),
                ),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("live", "Live"),
                            ("superseded", "Corrected"),
                            ("void", "Void"),
                            ("withdrawn", "Void with its import"),
                        ],
                        default="live",
                        max_length=10,
                    ),
                ),
                (
                    "entered_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "segment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="readings",
                        to="specimens.gaugesegment",
                    ),
                ),
                (
                    "test",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="readings",
                        to="specimens.creeptest",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Amendment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.CharField(max_length=500)),
                ("made_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reading",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="amendment",
                        to="specimens.reading",
                    ),
                ),
                (
                    "replacement",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="corrects",
                        to="specimens.reading",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Room",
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
                        help_text="A logger names the room by this.", max_length=100, unique=True
                    ),
                ),
                ("last_read_at", models.DateTimeField(editable=False, null=True, verbose_name="last read")),
                (
                    "sensor",
                    models.ForeignKey(
                        blank=True,
                        limit_choices_to={"kind": "climate_sensor"},
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rooms",
                        to="specimens.instrument",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Excursion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "quantity",
                    models.CharField(
                        choices=[("temperature_c", "°C"), ("humidity_pct", "% RH")], max_length=20
                    ),
                ),
                ("too_high", models.BooleanField()),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField(null=True)),
                ("peak", models.FloatField()),
                (
                    "method",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="excursions",
                        to="specimens.creepmethod",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="excursions",
                        to="specimens.room",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="creeptest",
            name="room",
            field=models.ForeignKey(
                blank=True,
                help_text="Whose climate it stands in.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="tests",
                to="specimens.room",
            ),
        ),
        migrations.CreateModel(
            name="ClimateReading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("observed_at", models.DateTimeField()),
                ("temperature_c", models.FloatField(null=True, verbose_name="temperature (°C)")),
                ("humidity_pct", models.FloatField(null=True, verbose_name="relative humidity (%)")),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("voided_at", models.DateTimeField(null=True)),
                ("void_reason", models.CharField(db_default="", max_length=500)),
                (
                    "entered_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "voided_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="climate_readings",
                        to="specimens.room",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Specimen",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("code", models.CharField(max_length=100, unique=True)),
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
                    "size_is_nominal",
                    models.BooleanField(
                        default=False,
                        help_text="The size is the mould's, not measured. Changing the size clears this.",
                    ),
                ),
                ("mass_g", specimens.models.base.Size(blank=True, null=True, verbose_name="mass (g)")),
                (
                    "descriptors",
                    specimens.models.base.Descriptors(
                        blank=True, default=dict, verbose_name="further descriptors"
                    ),
                ),
                ("data_version", models.PositiveBigIntegerField(default=0, editable=False)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="specimens",
                        to="specimens.project",
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("kind", models.SlugField(db_index=False, max_length=30, verbose_name="test")),
                (
                    "number",
                    models.PositiveIntegerField(
                        default=1, help_text="Counts the results of a test on a specimen."
                    ),
                ),
                ("tested_at", specimens.models.base.Moment(db_index=True)),
                ("inputs", models.JSONField(default=dict)),
                ("note", models.CharField(blank=True, max_length=500)),
                (
                    "answers",
                    models.JSONField(
                        blank=True, default=list, help_text="To questions on how to read the file."
                    ),
                ),
                ("method_name", models.CharField(blank=True, max_length=100)),
                (
                    "limits",
                    models.JSONField(blank=True, default=dict, help_text="The method's, as they then were."),
                ),
                (
                    "setup",
                    models.JSONField(blank=True, default=dict, help_text="The instrument's, as it then was."),
                ),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[("live", "Live"), ("superseded", "Corrected"), ("void", "Void")],
                        default="live",
                        max_length=10,
                    ),
                ),
                (
                    "retired_for",
                    models.CharField(
                        blank=True, max_length=500, verbose_name="why it was corrected or voided"
                    ),
                ),
                (
                    "unread",
                    models.BooleanField(default=False, help_text="A worker has yet to read the file."),
                ),
                ("digest", models.JSONField(blank=True, null=True)),
                ("question", models.JSONField(blank=True, null=True)),
                ("outcome", models.JSONField(blank=True, default=dict)),
                ("age_days", models.FloatField(blank=True, null=True)),
                ("nominal_age_days", models.FloatField(blank=True, null=True)),
                (
                    "corrects",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="correction",
                        to="specimens.result",
                    ),
                ),
                (
                    "entered_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="specimens.instrument",
                    ),
                ),
                (
                    "method",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="specimens.breakingmethod",
                    ),
                ),
                (
                    "specimen",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="results",
                        to="specimens.specimen",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlannedTest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("kind", models.SlugField(db_index=False, max_length=30, verbose_name="test")),
                (
                    "age_days",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Empty if it may be tested at any time.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(36500)],
                        verbose_name="planned age (days)",
                    ),
                ),
                ("due_at", models.DateTimeField(editable=False, null=True)),
                ("opens_at", models.DateTimeField(editable=False, null=True)),
                ("closes_at", models.DateTimeField(editable=False, null=True)),
                ("done", models.BooleanField(default=False, editable=False)),
                (
                    "specimen",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="planned_tests",
                        to="specimens.specimen",
                    ),
                ),
            ],
            options={
                "ordering": ["due_at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.FloatField(help_text="Unrounded, in the property's unit.")),
                ("step", models.FloatField(help_text="What it is reported to.", null=True)),
                ("lower_bound", models.BooleanField(help_text="The true value is at least this.")),
                (
                    "flagged",
                    models.BooleanField(
                        help_text="The test departed from its method, or the value is in doubt."
                    ),
                ),
                (
                    "age_days",
                    models.FloatField(
                        help_text="When it was tested; empty if the set has no date.", null=True
                    ),
                ),
                (
                    "nominal_age_days",
                    models.FloatField(help_text="The planned age, or else the age rounded.", null=True),
                ),
                (
                    "property",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="measurements",
                        to="specimens.property",
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="specimens.result",
                    ),
                ),
                (
                    "specimen",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="specimens.specimen",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HistoricalPlannedTest",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("kind", models.SlugField(db_index=False, max_length=30, verbose_name="test")),
                (
                    "age_days",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="Empty if it may be tested at any time.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(36500)],
                        verbose_name="planned age (days)",
                    ),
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
                    "specimen",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.specimen",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical planned test",
                "verbose_name_plural": "historical planned tests",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalCreepTest",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("rig", models.CharField(blank=True, max_length=30)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("planned", "Not started"),
                            ("running", "Running"),
                            ("recovering", "Recovering"),
                            ("collapsed", "Collapsed"),
                            ("ended", "Ended"),
                        ],
                        default="planned",
                        editable=False,
                        max_length=12,
                        verbose_name="status",
                    ),
                ),
                (
                    "loaded_at",
                    specimens.models.base.Moment(
                        blank=True, null=True, validators=[specimens.validators.validate_not_future]
                    ),
                ),
                (
                    "constant_until",
                    specimens.models.base.Moment(
                        editable=False, help_text="Later readings enter no fit or training.", null=True
                    ),
                ),
                (
                    "unloaded_at",
                    specimens.models.base.Moment(
                        editable=False, help_text="Later readings are of its recovery.", null=True
                    ),
                ),
                (
                    "ended_at",
                    specimens.models.base.Moment(
                        editable=False, help_text="Later readings are refused.", null=True
                    ),
                ),
                (
                    "x0_mm",
                    specimens.models.base.Quantity(
                        blank=True,
                        help_text="Only if the reading at 60 s was not logged as a reading.",
                        null=True,
                        verbose_name="X0 (mm)",
                    ),
                ),
                (
                    "x0_derived",
                    models.BooleanField(default=False, verbose_name="X0 is derived, not measured"),
                ),
                (
                    "limit_mm",
                    specimens.models.base.Size(
                        blank=True,
                        help_text="If it differs from the material's.",
                        null=True,
                        verbose_name="compression limit (mm)",
                    ),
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
                    "method",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.creepmethod",
                    ),
                ),
                (
                    "load_level",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.loadlevel",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        help_text="Whose climate it stands in.",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.room",
                    ),
                ),
                (
                    "specimen",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.specimen",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical creep test",
                "verbose_name_plural": "historical creep tests",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.AddField(
            model_name="creeptest",
            name="specimen",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="creep_test",
                to="specimens.specimen",
            ),
        ),
        migrations.CreateModel(
            name="SpecimenSet",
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
                    "curing",
                    models.CharField(blank=True, help_text="Such as: in water at 20 °C.", max_length=200),
                ),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        help_text="Whose data these are, if they were not measured here.",
                        max_length=500,
                    ),
                ),
                ("simulated", models.BooleanField(default=False, editable=False)),
                (
                    "material",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sets",
                        to="specimens.material",
                    ),
                ),
                (
                    "mix",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sets",
                        to="specimens.mixdesign",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sets",
                        to="specimens.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "set",
                "ordering": ["code"],
            },
        ),
        migrations.AddField(
            model_name="specimen",
            name="set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="specimens",
                to="specimens.specimenset",
            ),
        ),
        migrations.CreateModel(
            name="Specification",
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
                    "property",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="specifications",
                        to="specimens.property",
                    ),
                ),
                (
                    "set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="specifications",
                        to="specimens.specimenset",
                    ),
                ),
            ],
            options={
                "ordering": ["property_id", "age_days"],
            },
        ),
        migrations.CreateModel(
            name="HistoricalSpecimen",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("code", models.CharField(db_index=True, max_length=100)),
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
                    "size_is_nominal",
                    models.BooleanField(
                        default=False,
                        help_text="The size is the mould's, not measured. Changing the size clears this.",
                    ),
                ),
                ("mass_g", specimens.models.base.Size(blank=True, null=True, verbose_name="mass (g)")),
                (
                    "descriptors",
                    specimens.models.base.Descriptors(
                        blank=True, default=dict, verbose_name="further descriptors"
                    ),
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
                    "set",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.specimenset",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical specimen",
                "verbose_name_plural": "historical specimens",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalSpecification",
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
                (
                    "set",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.specimenset",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical specification",
                "verbose_name_plural": "historical specifications",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("size", models.BigIntegerField(default=0)),
                ("sha256", models.CharField(max_length=64, verbose_name="SHA-256")),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="specimens.project"
                    ),
                ),
                (
                    "stored_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="result",
            name="file",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="results",
                to="specimens.storedfile",
            ),
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("text", models.TextField(blank=True, max_length=5000, verbose_name="note")),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("withdrawn", models.BooleanField(default=False, editable=False)),
                (
                    "entered_by",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "specimen",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="specimens.specimen",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="specimens.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("name", models.CharField(max_length=255, verbose_name="file name")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("specimens", "Specimens"),
                            ("readings", "Creep readings"),
                            ("climate", "Climate"),
                            ("mixes", "Mix designs"),
                            ("results", "Test results"),
                        ],
                        max_length=20,
                        verbose_name="contents",
                    ),
                ),
                ("answers", models.JSONField(blank=True, default=list, verbose_name="how to read it")),
                ("uploaded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
                ("voided_at", models.DateTimeField(blank=True, null=True)),
                (
                    "void_reason",
                    models.CharField(blank=True, max_length=400, verbose_name="why it was voided"),
                ),
                (
                    "is_large",
                    models.BooleanField(default=False, help_text="Its work goes to the long queue."),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Being read"),
                            ("asking", "Has a question"),
                            ("refused", "Has faults"),
                            ("ready", "Ready to confirm"),
                            ("storing", "Being stored"),
                            ("stopped", "Stopped part way"),
                            ("done", "Imported"),
                            ("voiding", "Being voided"),
                            ("void", "Void"),
                        ],
                        db_index=True,
                        default="reading",
                        max_length=10,
                    ),
                ),
                ("preview", models.JSONField(blank=True, default=dict)),
                ("stored_count", models.PositiveIntegerField(default=0)),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "specimens",
                    models.ManyToManyField(blank=True, related_name="imports", to="specimens.specimen"),
                ),
                (
                    "file",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="specimens.storedfile",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="HistoricalResult",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("kind", models.SlugField(db_index=False, max_length=30, verbose_name="test")),
                (
                    "number",
                    models.PositiveIntegerField(
                        default=1, help_text="Counts the results of a test on a specimen."
                    ),
                ),
                ("tested_at", specimens.models.base.Moment(db_index=True)),
                ("inputs", models.JSONField(default=dict)),
                ("note", models.CharField(blank=True, max_length=500)),
                (
                    "answers",
                    models.JSONField(
                        blank=True, default=list, help_text="To questions on how to read the file."
                    ),
                ),
                ("method_name", models.CharField(blank=True, max_length=100)),
                (
                    "limits",
                    models.JSONField(blank=True, default=dict, help_text="The method's, as they then were."),
                ),
                (
                    "setup",
                    models.JSONField(blank=True, default=dict, help_text="The instrument's, as it then was."),
                ),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[("live", "Live"), ("superseded", "Corrected"), ("void", "Void")],
                        default="live",
                        max_length=10,
                    ),
                ),
                (
                    "retired_for",
                    models.CharField(
                        blank=True, max_length=500, verbose_name="why it was corrected or voided"
                    ),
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
                    "entered_by",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                    "method",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.breakingmethod",
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.instrument",
                    ),
                ),
                (
                    "corrects",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.result",
                    ),
                ),
                (
                    "specimen",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.specimen",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.storedfile",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical result",
                "verbose_name_plural": "historical results",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalNote",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                ("text", models.TextField(blank=True, max_length=5000, verbose_name="note")),
                ("entered_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("withdrawn", models.BooleanField(default=False, editable=False)),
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
                    "entered_by",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
                    "specimen",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.specimen",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.storedfile",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical note",
                "verbose_name_plural": "historical notes",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="FilePart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="specimens.storedfile",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(blank=True, help_text="What uses it, such as a logger.", max_length=100),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(help_text="Such as specimens.reading.", max_length=50)),
                ("first_id", models.BigIntegerField()),
                ("last_id", models.BigIntegerField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="specimens.import",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["model", "last_id"], name="specimens_i_model_cf5a13_idx")],
            },
        ),
        migrations.AddConstraint(
            model_name="gaugesegment",
            constraint=models.UniqueConstraint(fields=("test", "starts_at"), name="one_gauge_at_a_time"),
        ),
        migrations.AddConstraint(
            model_name="gaugesegment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("starts_at", None)), fields=("test",), name="one_first_gauge"
            ),
        ),
        migrations.AddConstraint(
            model_name="calibration",
            constraint=models.UniqueConstraint(
                fields=("instrument", "calibrated_on", "outcome"), name="calibration_once"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "kind"], name="specimens_j_state_c1de36_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["kind", "subject"], name="specimens_j_kind_97b0c0_idx"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["waiting", "running"])),
                fields=("kind", "subject"),
                name="one_open_job_per_subject",
            ),
        ),
        migrations.AddConstraint(
            model_name="mapping",
            constraint=models.UniqueConstraint(fields=("owner", "kind", "name"), name="mapping_named_once"),
        ),
        migrations.AddConstraint(
            model_name="mixcomponent",
            constraint=models.UniqueConstraint(fields=("mix", "material"), name="material_once_per_mix"),
        ),
        migrations.AddConstraint(
            model_name="mixdesign",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "revision"), name="mix_once_per_project"
            ),
        ),
        migrations.AddConstraint(
            model_name="mixdesign",
            constraint=models.UniqueConstraint(
                condition=models.Q(("project", None)), fields=("name", "revision"), name="shared_mix_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="material",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="material_once_per_project"),
        ),
        migrations.AddConstraint(
            model_name="material",
            constraint=models.UniqueConstraint(
                condition=models.Q(("project", None)),
                fields=("name",),
                name="shared_material_once",
                violation_error_message="A shared material of this name exists.",
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(fields=["test", "observed_at"], name="specimens_r_test_id_1634fd_idx"),
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "live")),
                fields=("test", "observed_at"),
                name="one_live_reading_at_a_time",
            ),
        ),
        migrations.AddIndex(
            model_name="excursion",
            index=models.Index(
                fields=["room", "method", "quantity", "starts_at"], name="specimens_e_room_id_0a80d7_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="climatereading",
            index=models.Index(fields=["room", "observed_at"], name="specimens_c_room_id_e40755_idx"),
        ),
        migrations.AddIndex(
            model_name="climatereading",
            index=models.Index(
                condition=models.Q(("voided_at__isnull", False)), fields=["voided_at"], name="voided_climate"
            ),
        ),
        migrations.AddConstraint(
            model_name="climatereading",
            constraint=models.UniqueConstraint(
                condition=models.Q(("voided_at", None)),
                fields=("room", "observed_at"),
                name="one_climate_at_a_time",
            ),
        ),
        migrations.AddIndex(
            model_name="plannedtest",
            index=models.Index(fields=["done", "opens_at"], name="specimens_p_done_5af68a_idx"),
        ),
        migrations.AddConstraint(
            model_name="plannedtest",
            constraint=models.UniqueConstraint(
                fields=("specimen", "kind"),
                name="test_planned_once",
                violation_error_message="This test is planned for this specimen already.",
            ),
        ),
        migrations.AddConstraint(
            model_name="creeptest",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("loaded_at", None), ("state", "planned")),
                    models.Q(models.Q(("state", "planned"), _negated=True), ("loaded_at__isnull", False)),
                    _connector="OR",
                ),
                name="started_test_has_loading_time",
                violation_error_message="A test has a loading time once it is started, and only then.",
            ),
        ),
        migrations.AddConstraint(
            model_name="specimenset",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("material", None), ("mix__isnull", False)),
                    models.Q(("material__isnull", False), ("mix", None)),
                    _connector="OR",
                ),
                name="set_is_of_material_or_mix",
                violation_error_message="Choose either a material or a mix design.",
            ),
        ),
        migrations.AddConstraint(
            model_name="specification",
            constraint=models.UniqueConstraint(
                fields=("set", "property", "age_days"), name="specified_once_per_age"
            ),
        ),
        migrations.AddConstraint(
            model_name="specification",
            constraint=models.UniqueConstraint(
                condition=models.Q(("age_days", None)),
                fields=("set", "property"),
                name="specified_once_for_any_age",
                violation_error_message="This set has such a specification already.",
            ),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(condition=models.Q(("unread", True)), fields=["id"], name="unread_results"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "live")),
                fields=("specimen", "kind", "number"),
                name="one_live_result",
            ),
        ),
    ]
