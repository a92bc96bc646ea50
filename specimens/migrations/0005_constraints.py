import django.db.models.deletion
from django.db import migrations, models

import specimens.models.text_keys


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0004_fill_samples"),
    ]

    operations = [
        migrations.AddConstraint(
            model_name="project",
            constraint=specimens.models.text_keys.UniqueText("code", name="project_code_once"),
        ),
        migrations.AddConstraint(
            model_name="breakingmethod",
            constraint=specimens.models.text_keys.UniqueText("name", "kind", name="test_method_name_once"),
        ),
        migrations.AddConstraint(
            model_name="creepmethod",
            constraint=specimens.models.text_keys.UniqueText("name", name="creep_method_name_once"),
        ),
        migrations.AddConstraint(
            model_name="instrument",
            constraint=specimens.models.text_keys.UniqueText("code", name="instrument_code_once"),
        ),
        migrations.AddConstraint(
            model_name="mapping",
            constraint=specimens.models.text_keys.UniqueText(
                "name", "owner", "kind", name="mapping_name_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="material",
            constraint=specimens.models.text_keys.UniqueText("name", "project", name="material_name_once"),
        ),
        migrations.AddConstraint(
            model_name="mixdesign",
            constraint=specimens.models.text_keys.UniqueText(
                "name", "project", "revision", name="mix_name_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="property",
            constraint=specimens.models.text_keys.UniqueText("name", name="property_name_once"),
        ),
        migrations.AddConstraint(
            model_name="room",
            constraint=specimens.models.text_keys.UniqueText("name", name="room_name_once"),
        ),
        migrations.AddConstraint(
            model_name="specimen",
            constraint=specimens.models.text_keys.UniqueText("code", name="specimen_code_once"),
        ),
        migrations.AddConstraint(
            model_name="specimenset",
            constraint=specimens.models.text_keys.UniqueText("code", name="set_code_once"),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=specimens.models.text_keys.UniqueText("username", name="username_once"),
        ),
        migrations.AlterField(
            model_name="specimenset",
            name="sample",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="sets",
                to="specimens.sample",
            ),
        ),
    ]
