import django.core.validators
from django.db import migrations, models

import specimens.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0013_screening"),
    ]

    operations = [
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
