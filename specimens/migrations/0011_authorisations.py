import django.db.models.deletion
import django.utils.timezone
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0010_presets_and_project_limits"),
    ]

    operations = [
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
    ]
