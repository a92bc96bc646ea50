from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labsys", "0003_fill_stored_labs"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="report",
            name="labsys_repo_state_471bcf_idx",
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                condition=models.Q(("state", "submitted")), fields=["id"], name="submitted_reports"
            ),
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(
                condition=models.Q(("interim", True)), fields=["sample", "state"], name="interim_reports"
            ),
        ),
    ]
