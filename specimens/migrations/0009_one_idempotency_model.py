from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("specimens", "0008_void_creep_tests")]

    operations = [
        migrations.DeleteModel("IdempotencyKey"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("SentForm", "IdempotencyKey"),
                migrations.AlterModelTable("idempotencykey", "specimens_sentform"),
                migrations.RenameField("idempotencykey", "led_to", "response"),
                migrations.AlterField("idempotencykey", "response", models.TextField(db_column="led_to")),
            ]
        ),
    ]
