from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("predictions", "0003_erased_models"),
    ]

    operations = [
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
    ]
