import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import specimens.models.base
import specimens.models.text_keys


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
    ]
