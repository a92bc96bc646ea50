import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import specimens.models.text_keys


class Migration(migrations.Migration):
    dependencies = [
        ("labsys", "0001_initial"),
        ("predictions", "0003_fill_stored_labs"),
        ("specimens", "0005_constraints"),
    ]

    operations = [
        migrations.AddField(
            model_name="historicalreport",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="labsys.report",
                verbose_name="merged into",
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="merged_into",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="merged",
                to="labsys.report",
                verbose_name="merged into",
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="title_key",
            field=specimens.models.text_keys.TextKey(),
        ),
        migrations.AddField(
            model_name="historicalreport",
            name="kind",
            field=models.SlugField(db_index=False, default="test", editable=False, max_length=30),
        ),
        migrations.AddField(
            model_name="historicalreport",
            name="subject",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="report",
            name="kind",
            field=models.SlugField(db_index=False, default="test", editable=False, max_length=30),
        ),
        migrations.AddField(
            model_name="report",
            name="subject",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.CreateModel(
            name="ReportMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(max_length=254)),
                ("asked_at", models.DateTimeField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sending", "Being sent"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("unknown", "May not have arrived"),
                            ("skipped", "Not sent"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "tried_at",
                    models.DateTimeField(
                        help_text="For one that is sent, when the mail server took it.", null=True
                    ),
                ),
                ("reason", models.CharField(blank=True, help_text="Why it is not sent.", max_length=500)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="historicalreport",
            name="approver_title",
            field=models.CharField(
                blank=True, editable=False, max_length=100, verbose_name="approver's title"
            ),
        ),
        migrations.AddField(
            model_name="historicalreport",
            name="interim",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="historicalreport",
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
            model_name="report",
            name="approver_title",
            field=models.CharField(
                blank=True, editable=False, max_length=100, verbose_name="approver's title"
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="interim",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="report",
            name="sample",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="certificates",
                to="specimens.sample",
            ),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                condition=models.Q(("approved_at", None)),
                fields=("sample",),
                name="one_certificate_under_way",
            ),
        ),
        migrations.AddField(
            model_name="reportmail",
            name="asked_by",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="reportmail",
            name="report",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="mails", to="labsys.report"
            ),
        ),
        migrations.AddConstraint(
            model_name="reportmail",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["waiting", "sending"])),
                fields=("report", "address"),
                name="report_on_its_way_once",
            ),
        ),
        migrations.AddField(
            model_name="historicalreport",
            name="compared_with",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                help_text="At the project's design life. The report must cover sets of both.",
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="specimens.material",
                verbose_name="compare the other products with",
            ),
        ),
        migrations.AddField(
            model_name="historicalreport",
            name="with_allowable_stress",
            field=models.BooleanField(
                default=False,
                help_text="For the project's limit and design life, from the sets that this report covers.",
                verbose_name="include each product's allowable stress",
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="compared_with",
            field=models.ForeignKey(
                blank=True,
                help_text="At the project's design life. The report must cover sets of both.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="specimens.material",
                verbose_name="compare the other products with",
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="with_allowable_stress",
            field=models.BooleanField(
                default=False,
                help_text="For the project's limit and design life, from the sets that this report covers.",
                verbose_name="include each product's allowable stress",
            ),
        ),
        migrations.CreateModel(
            name="Backup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("folder", models.TextField()),
                ("name", models.CharField(max_length=200)),
                ("made_at", models.DateTimeField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("writing", "Writing"),
                            ("failed", "Failed"),
                            ("good", "Good"),
                            ("missing", "Missing"),
                        ],
                        default="writing",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("size_bytes", models.BigIntegerField(default=0)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("free_bytes", models.BigIntegerField(default=0, help_text="What it left free on its disk.")),
                (
                    "on_lab_disk",
                    models.BooleanField(
                        default=False, help_text="Whether that disk holds the data folder too."
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
    ]
