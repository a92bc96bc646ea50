from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("specimens", "0006_climate_coverage")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Pulse", "Heartbeat"),
                migrations.AlterModelTable("heartbeat", "specimens_pulse"),
            ]
        )
    ]
