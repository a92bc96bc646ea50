import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import specimens.models.base
import specimens.models.text_keys
import specimens.validators


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel(
                    old_name="Pulse",
                    new_name="Heartbeat",
                ),
                migrations.AlterModelTable(
                    name="heartbeat",
                    table="specimens_pulse",
                ),
            ],
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel(
                    old_name="SentForm",
                    new_name="IdempotencyKey",
                ),
                migrations.AlterModelTable(
                    name="idempotencykey",
                    table="specimens_sentform",
                ),
                migrations.RenameField(
                    model_name="idempotencykey",
                    old_name="led_to",
                    new_name="response",
                ),
                migrations.AlterField(
                    model_name="idempotencykey",
                    name="response",
                    field=models.TextField(db_column="led_to"),
                ),
            ],
        ),
        migrations.AlterModelOptions(
            name="instrument",
            options={"ordering": ["code_key"]},
        ),
        migrations.AlterModelOptions(
            name="mapping",
            options={"ordering": ["name_key"], "verbose_name": "import mapping"},
        ),
        migrations.AlterModelOptions(
            name="material",
            options={"ordering": ["name_key"]},
        ),
        migrations.AlterModelOptions(
            name="mixdesign",
            options={"ordering": ["name_key", "revision"]},
        ),
        migrations.AlterModelOptions(
            name="room",
            options={"ordering": ["name_key"]},
        ),
        migrations.AlterModelOptions(
            name="specimen",
            options={"ordering": ["code_key"]},
        ),
        migrations.AlterModelOptions(
            name="specimenset",
            options={"ordering": ["code_key"], "verbose_name": "set"},
        ),
        migrations.AlterModelOptions(
            name="user",
            options={"ordering": ["username_key"], "verbose_name": "person", "verbose_name_plural": "people"},
        ),
        migrations.RemoveConstraint(
            model_name="breakingmethod",
            name="method_once_per_test",
        ),
        migrations.RemoveConstraint(
            model_name="mapping",
            name="mapping_named_once",
        ),
        migrations.RemoveConstraint(
            model_name="material",
            name="material_once_per_project",
        ),
        migrations.RemoveConstraint(
            model_name="material",
            name="shared_material_once",
        ),
        migrations.RemoveConstraint(
            model_name="mixdesign",
            name="mix_once_per_project",
        ),
        migrations.RemoveConstraint(
            model_name="mixdesign",
            name="shared_mix_once",
        ),
        migrations.RemoveConstraint(
            model_name="property",
            name="property_named_once",
        ),
        migrations.AddField(
            model_name="breakingmethod",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="creepmethod",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="creeptest",
            name="rig_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="instrument",
            name="code_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="instrument",
            name="description_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="instrument",
            name="serial_number_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="mapping",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="material",
            name="family_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="material",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="recipe_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="property",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="room",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="specimen",
            name="code_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="specimenset",
            name="code_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="user",
            name="email_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="user",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="user",
            name="username_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="project",
            name="client_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="project",
            name="code_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="project",
            name="name_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AlterModelOptions(
            name="project",
            options={"ordering": ["code_key"]},
        ),
        migrations.AddField(
            model_name="historicalnote",
            name="shared",
            field=models.BooleanField(default=False, verbose_name="share with the client"),
        ),
        migrations.AddField(
            model_name="historicalproject",
            name="provisional_results",
            field=models.BooleanField(
                default=False,
                help_text="Readings, results and forecasts as soon as they are entered, each marked as provisional. Otherwise clients see only progress and approved reports.",
                verbose_name="clients see provisional results",
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="shared",
            field=models.BooleanField(default=False, verbose_name="share with the client"),
        ),
        migrations.AddField(
            model_name="project",
            name="provisional_results",
            field=models.BooleanField(
                default=False,
                help_text="Readings, results and forecasts as soon as they are entered, each marked as provisional. Otherwise clients see only progress and approved reports.",
                verbose_name="clients see provisional results",
            ),
        ),
        migrations.AddField(
            model_name="creepmethod",
            name="climate_interval_hours",
            field=specimens.models.base.Size(
                default=84,
                help_text="A longer time is reported as a gap.",
                verbose_name="climate is read at least every (h)",
            ),
        ),
        migrations.AddField(
            model_name="historicalcreepmethod",
            name="climate_interval_hours",
            field=specimens.models.base.Size(
                default=84,
                help_text="A longer time is reported as a gap.",
                verbose_name="climate is read at least every (h)",
            ),
        ),
        migrations.CreateModel(
            name="LoggedSpan",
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
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                (
                    "method",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="logged_spans",
                        to="specimens.creepmethod",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="logged_spans",
                        to="specimens.room",
                    ),
                ),
            ],
        ),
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
        migrations.AddField(
            model_name="historicalmixdesign",
            name="conditions",
            field=specimens.models.base.Descriptors(
                blank=True,
                default=dict,
                help_text='What else the models may learn from, such as {"Curing temperature (°C)": 20}.',
            ),
        ),
        migrations.AddField(
            model_name="historicalmixdesign",
            name="is_batch",
            field=models.BooleanField(
                default=False, editable=False, help_text="This revision stands beside the earlier ones."
            ),
        ),
        migrations.AddField(
            model_name="historicalresult",
            name="reported_property",
            field=models.SlugField(
                blank=True, db_index=False, help_text="The key of a past result's property.", max_length=30
            ),
        ),
        migrations.AddField(
            model_name="historicalresult",
            name="source",
            field=models.CharField(blank=True, help_text="Where a past result comes from.", max_length=500),
        ),
        migrations.AddField(
            model_name="measurement",
            name="past",
            field=models.BooleanField(
                default=False, help_text="The value was reported elsewhere, not observed."
            ),
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="conditions",
            field=specimens.models.base.Descriptors(
                blank=True,
                default=dict,
                help_text='What else the models may learn from, such as {"Curing temperature (°C)": 20}.',
            ),
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="is_batch",
            field=models.BooleanField(
                default=False, editable=False, help_text="This revision stands beside the earlier ones."
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="reported_property",
            field=models.SlugField(
                blank=True, db_index=False, help_text="The key of a past result's property.", max_length=30
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="source",
            field=models.CharField(blank=True, help_text="Where a past result comes from.", max_length=500),
        ),
        migrations.AlterField(
            model_name="historicalresult",
            name="tested_at",
            field=specimens.models.base.Moment(blank=True, db_index=True, null=True),
        ),
        migrations.AlterField(
            model_name="result",
            name="tested_at",
            field=specimens.models.base.Moment(blank=True, db_index=True, null=True),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("reported_property", ""), ("tested_at__isnull", False)),
                    models.Q(
                        models.Q(("reported_property", ""), _negated=True),
                        models.Q(("source", ""), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="result_is_dated_or_past",
            ),
        ),
        migrations.RemoveConstraint(
            model_name="creeptest",
            name="started_test_has_loading_time",
        ),
        migrations.AddField(
            model_name="creeptest",
            name="is_past",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It had ended when it was entered.",
                verbose_name="past test",
            ),
        ),
        migrations.AddField(
            model_name="creeptest",
            name="last_strain_pct",
            field=models.FloatField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="historicalcreeptest",
            name="is_past",
            field=models.BooleanField(
                db_default=False,
                default=False,
                editable=False,
                help_text="It had ended when it was entered.",
                verbose_name="past test",
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="from_elapsed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It was given as a time under load, so it moves with the loading.",
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="is_strain",
            field=models.BooleanField(
                db_default=False, default=False, help_text="The value is in %, not mm."
            ),
        ),
        migrations.AddConstraint(
            model_name="creeptest",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("is_past", False), ("loaded_at", None), ("state", "planned")),
                    models.Q(
                        models.Q(("state", "planned"), _negated=True),
                        models.Q(("loaded_at__isnull", False), ("is_past", True), _connector="OR"),
                    ),
                    _connector="OR",
                ),
                name="started_test_has_loading_time",
                violation_error_message="A test has a loading time once it is started, and only then.",
            ),
        ),
        migrations.AddField(
            model_name="importedrun",
            name="role",
            field=models.CharField(
                choices=[("made", "Made"), ("found", "Found"), ("changed", "Changed")],
                db_default="made",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="DeletedReading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("specimen_code", models.CharField(max_length=100, verbose_name="specimen")),
                ("observed_at", models.DateTimeField()),
                ("value_mm", models.FloatField(verbose_name="value as read")),
                ("from_gauge", models.BooleanField(verbose_name="is a gauge value")),
                ("is_strain", models.BooleanField(verbose_name="is a strain in %")),
                ("entered_at", models.DateTimeField()),
                ("corrected_to_mm", models.FloatField(null=True, verbose_name="corrected to")),
                ("reason", models.CharField(max_length=500)),
                ("voided_at", models.DateTimeField(db_index=True)),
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
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="links_owed",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="The rows that it found there already are not recorded yet.",
            ),
        ),
        migrations.AddField(
            model_name="result",
            name="outcome_owed",
            field=models.BooleanField(
                db_default=False, default=False, help_text="An upgrade has outdated the outcome."
            ),
        ),
        migrations.AlterField(
            model_name="historicalimport",
            name="kind",
            field=models.CharField(
                choices=[
                    ("specimens", "Specimens"),
                    ("readings", "Creep readings"),
                    ("climate", "Climate"),
                    ("mixes", "Mix designs"),
                    ("results", "Test results"),
                    ("history", "Past results with their mixes"),
                ],
                max_length=20,
                verbose_name="contents",
            ),
        ),
        migrations.AlterField(
            model_name="historicalmapping",
            name="kind",
            field=models.CharField(
                choices=[
                    ("specimens", "Specimens"),
                    ("readings", "Creep readings"),
                    ("climate", "Climate"),
                    ("mixes", "Mix designs"),
                    ("results", "Test results"),
                    ("history", "Past results with their mixes"),
                ],
                max_length=20,
                verbose_name="contents",
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="kind",
            field=models.CharField(
                choices=[
                    ("specimens", "Specimens"),
                    ("readings", "Creep readings"),
                    ("climate", "Climate"),
                    ("mixes", "Mix designs"),
                    ("results", "Test results"),
                    ("history", "Past results with their mixes"),
                ],
                max_length=20,
                verbose_name="contents",
            ),
        ),
        migrations.AlterField(
            model_name="mapping",
            name="kind",
            field=models.CharField(
                choices=[
                    ("specimens", "Specimens"),
                    ("readings", "Creep readings"),
                    ("climate", "Climate"),
                    ("mixes", "Mix designs"),
                    ("results", "Test results"),
                    ("history", "Past results with their mixes"),
                ],
                max_length=20,
                verbose_name="contents",
            ),
        ),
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
        migrations.AddField(
            model_name="historicalproject",
            name="design_life_years",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Creep must stay within the limit this long, and a test can stop once it shows that. If empty, each set is judged only as far as its figure is valid.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="design life (years)",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="design_life_years",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Creep must stay within the limit this long, and a test can stop once it shows that. If empty, each set is judged only as far as its figure is valid.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="design life (years)",
            ),
        ),
        migrations.AddField(
            model_name="historicallab",
            name="accreditation",
            field=models.CharField(
                blank=True,
                help_text="The body and your number, as every report prints them. labsys itself claims none.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="historicallab",
            name="email",
            field=models.EmailField(
                blank=True,
                help_text="Printed on reports. Replies to their mails go here.",
                max_length=254,
                verbose_name="e-mail",
            ),
        ),
        migrations.AddField(
            model_name="historicallab",
            name="logo",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="specimens.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="historicallab",
            name="report_text",
            field=models.TextField(
                blank=True,
                help_text="Printed on every report, under the approval.",
                max_length=1000,
                verbose_name="standing text",
            ),
        ),
        migrations.AddField(
            model_name="historicalproject",
            name="contacts",
            field=models.TextField(
                blank=True,
                help_text="E-mail addresses, one on each line. Each gets every report that is approved.",
                max_length=2000,
            ),
        ),
        migrations.AddField(
            model_name="lab",
            name="accreditation",
            field=models.CharField(
                blank=True,
                help_text="The body and your number, as every report prints them. labsys itself claims none.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="lab",
            name="email",
            field=models.EmailField(
                blank=True,
                help_text="Printed on reports. Replies to their mails go here.",
                max_length=254,
                verbose_name="e-mail",
            ),
        ),
        migrations.AddField(
            model_name="lab",
            name="logo",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="specimens.storedfile",
            ),
        ),
        migrations.AddField(
            model_name="lab",
            name="report_text",
            field=models.TextField(
                blank=True,
                help_text="Printed on every report, under the approval.",
                max_length=1000,
                verbose_name="standing text",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="contacts",
            field=models.TextField(
                blank=True,
                help_text="E-mail addresses, one on each line. Each gets every report that is approved.",
                max_length=2000,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="title",
            field=models.CharField(
                blank=True,
                help_text="Printed on the reports that they approve.",
                max_length=100,
                verbose_name="job title",
            ),
        ),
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
        migrations.AddField(
            model_name="calibration",
            name="file",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="specimens.storedfile",
                verbose_name="certificate's file",
            ),
        ),
        migrations.AddField(
            model_name="historicalcalibration",
            name="file",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="specimens.storedfile",
                verbose_name="certificate's file",
            ),
        ),
        migrations.AddField(
            model_name="historicallab",
            name="tests_off",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Their menus and fields go. What is stored stays, and can be read as before.",
                verbose_name="tests that this lab does not do",
            ),
        ),
        migrations.AddField(
            model_name="lab",
            name="tests_off",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="Their menus and fields go. What is stored stays, and can be read as before.",
                verbose_name="tests that this lab does not do",
            ),
        ),
        migrations.CreateModel(
            name="HistoricalAuthorisation",
            fields=[
                (
                    "id",
                    models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID"),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "may_test",
                    models.BooleanField(default=True, help_text="Enter and correct results or readings."),
                ),
                (
                    "may_approve",
                    models.BooleanField(default=False, help_text="Approve reports. For managers only."),
                ),
                ("valid_from", models.DateField(default=django.utils.timezone.localdate)),
                (
                    "valid_until",
                    models.DateField(blank=True, help_text="The last day. Empty for no end.", null=True),
                ),
                (
                    "basis",
                    models.CharField(
                        blank=True, help_text="Such as a course, or a witnessed test.", max_length=200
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
                    "creep_method",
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
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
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
                    "test_method",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="specimens.breakingmethod",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical authorisation",
                "verbose_name_plural": "historical authorisations",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Authorisation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0, editable=False)),
                (
                    "may_test",
                    models.BooleanField(default=True, help_text="Enter and correct results or readings."),
                ),
                (
                    "may_approve",
                    models.BooleanField(default=False, help_text="Approve reports. For managers only."),
                ),
                ("valid_from", models.DateField(default=django.utils.timezone.localdate)),
                (
                    "valid_until",
                    models.DateField(blank=True, help_text="The last day. Empty for no end.", null=True),
                ),
                (
                    "basis",
                    models.CharField(
                        blank=True, help_text="Such as a course, or a witnessed test.", max_length=200
                    ),
                ),
                (
                    "creep_method",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="authorisations",
                        to="specimens.creepmethod",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="authorisations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "test_method",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="authorisations",
                        to="specimens.breakingmethod",
                    ),
                ),
            ],
            options={
                "ordering": ["person__username_key", "pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("test_method", None), ("creep_method", None), _connector="XOR"),
                        name="authorisation_has_one_method",
                        violation_error_message="Choose either a test method or a creep method.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ResetRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                ("ip_address", models.CharField(max_length=64)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_answered", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="historicallab",
            name="second_factor",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", "Nobody: each person chooses"),
                    ("staff", "Staff"),
                    ("everyone", "Staff and clients"),
                ],
                default="",
                help_text="Whoever has none sets one up at their next page, with an app on their phone.",
                max_length=10,
                verbose_name="second factor required of",
            ),
        ),
        migrations.AddField(
            model_name="lab",
            name="second_factor",
            field=models.CharField(
                blank=True,
                choices=[
                    ("", "Nobody: each person chooses"),
                    ("staff", "Staff"),
                    ("everyone", "Staff and clients"),
                ],
                default="",
                help_text="Whoever has none sets one up at their next page, with an app on their phone.",
                max_length=10,
                verbose_name="second factor required of",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="session_version",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AlterField(
            model_name="accesschange",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.CreateModel(
            name="PasswordLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                ("is_invitation", models.BooleanField(help_text="An administrator made it.")),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="password_links",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecondFactor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("secret", models.CharField(max_length=64)),
                (
                    "last_step",
                    models.BigIntegerField(
                        help_text="The time step of the last code, so that each works once."
                    ),
                ),
                ("recovery_digests", models.JSONField(default=list)),
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_factor",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProviderAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.CharField(max_length=255)),
                ("subject", models.CharField(max_length=255)),
                (
                    "person",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="provider_accounts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "subject"), name="one_person_for_a_subject"),
                    models.UniqueConstraint(fields=("person", "issuer"), name="one_subject_for_a_person"),
                ],
            },
        ),
        migrations.AddField(
            model_name="specimen",
            name="screened_version",
            field=models.BigIntegerField(db_default=-1, default=-1, editable=False),
        ),
        migrations.AddField(
            model_name="specimen",
            name="set_was_alarming",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="creepmethod",
            name="coverage_factor",
            field=specimens.models.base.Size(
                default=2,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(15),
                ],
                verbose_name="coverage factor k",
            ),
        ),
        migrations.AddField(
            model_name="creepmethod",
            name="decision_rule",
            field=models.CharField(
                choices=[("simple", "Simple acceptance"), ("guarded", "Guarded acceptance")],
                default="simple",
                help_text="Under guarded acceptance, a figure nearer to the deformation limit than U is conditional.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="creepmethod",
            name="uncertainty_pct",
            field=specimens.models.base.Size(
                blank=True,
                null=True,
                validators=[django.core.validators.MaxValueValidator(100)],
                verbose_name="expanded uncertainty U (% of the deformation)",
            ),
        ),
        migrations.AddField(
            model_name="historicalcreepmethod",
            name="coverage_factor",
            field=specimens.models.base.Size(
                default=2,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(15),
                ],
                verbose_name="coverage factor k",
            ),
        ),
        migrations.AddField(
            model_name="historicalcreepmethod",
            name="decision_rule",
            field=models.CharField(
                choices=[("simple", "Simple acceptance"), ("guarded", "Guarded acceptance")],
                default="simple",
                help_text="Under guarded acceptance, a figure nearer to the deformation limit than U is conditional.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="historicalcreepmethod",
            name="uncertainty_pct",
            field=specimens.models.base.Size(
                blank=True,
                null=True,
                validators=[django.core.validators.MaxValueValidator(100)],
                verbose_name="expanded uncertainty U (% of the deformation)",
            ),
        ),
    ]
