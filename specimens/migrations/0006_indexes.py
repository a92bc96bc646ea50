from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0005_constraints"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="plannedtest",
            name="specimens_p_done_5af68a_idx",
        ),
        migrations.AddIndex(
            model_name="plannedtest",
            index=models.Index(
                condition=models.Q(("done", False)), fields=["opens_at"], name="waiting_tests"
            ),
        ),
        migrations.AddIndex(
            model_name="specimen",
            index=models.Index(
                condition=models.Q(
                    models.Q(("screened_version", models.F("data_version")), _negated=True),
                    ("set_was_alarming", True),
                    _connector="OR",
                ),
                fields=["id"],
                name="suspect_specimens",
            ),
        ),
        migrations.AddIndex(
            model_name="specimen",
            index=models.Index(fields=["project", "code_key", "set"], name="searched_specimens"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(
                fields=["specimen", "state", "tested_at", "instrument"], name="listed_results"
            ),
        ),
    ]
