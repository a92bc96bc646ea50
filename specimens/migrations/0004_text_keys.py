from collections import defaultdict
from operator import attrgetter
from typing import Any

from django.db import migrations

from specimens.models.text_keys import TextKey, UniqueText, keys_of

# Each model's text that is unique from here on, and the fields within which it is.
UNIQUE = {
    "BreakingMethod": ("name", "kind"),
    "CreepMethod": ("name",),
    "Instrument": ("code",),
    "Mapping": ("name", "owner_id", "kind"),
    "Material": ("name", "project_id"),
    "MixDesign": ("name", "project_id"),
    "Project": ("code",),
    "Property": ("name",),
    "Room": ("name",),
    "Specimen": ("code",),
    "SpecimenSet": ("code",),
    "User": ("username",),
}


def fill_keys(apps: Any, schema_editor: Any) -> None:
    for model in apps.get_app_config("specimens").get_models():
        keys = [field for field in model._meta.fields if isinstance(field, TextKey)]
        rows = list(model.objects.order_by()) if keys else []
        for row in rows:
            for key in keys:
                key.pre_save(row, add=False)
        if model.__name__ in UNIQUE:
            tell_twins_apart(rows, *UNIQUE[model.__name__])
        if rows:
            model.objects.bulk_update(rows, [key.name for key in keys], batch_size=200)


def tell_twins_apart(rows: list[Any], text: str, *within: str) -> None:
    alike = defaultdict(list)
    for row in rows:
        alike[attrgetter(f"{text}_key", *within)(row)].append(row)
    for group in alike.values():
        if len({getattr(row, text) for row in group}) > 1:  # The revisions of a mix are spelled alike.
            for row in group:
                setattr(row, f"{text}_key", keys_of(getattr(row, text))[1])


class Migration(migrations.Migration):
    dependencies = [
        ("specimens", "0003_reopen_glue_failures"),
    ]

    operations = [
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
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="creepmethod",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="creeptest",
            name="rig_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="instrument",
            name="code_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="instrument",
            name="description_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="instrument",
            name="serial_number_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="mapping",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="material",
            name="family_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="material",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="mixdesign",
            name="recipe_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="property",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="room",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="specimen",
            name="code_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="specimenset",
            name="code_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="user",
            name="email_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="user",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="user",
            name="username_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="project",
            name="client_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="project",
            name="code_key",
            field=TextKey(),
        ),
        migrations.AddField(
            model_name="project",
            name="name_key",
            field=TextKey(),
        ),
        migrations.AlterModelOptions(
            name="project",
            options={"ordering": ["code_key"]},
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="project",
            constraint=UniqueText("code", name="project_code_once"),
        ),
        migrations.AddConstraint(
            model_name="breakingmethod",
            constraint=UniqueText("name", "kind", name="test_method_name_once"),
        ),
        migrations.AddConstraint(
            model_name="creepmethod",
            constraint=UniqueText("name", name="creep_method_name_once"),
        ),
        migrations.AddConstraint(
            model_name="instrument",
            constraint=UniqueText("code", name="instrument_code_once"),
        ),
        migrations.AddConstraint(
            model_name="mapping",
            constraint=UniqueText("name", "owner", "kind", name="mapping_name_once"),
        ),
        migrations.AddConstraint(
            model_name="material",
            constraint=UniqueText("name", "project", name="material_name_once"),
        ),
        migrations.AddConstraint(
            model_name="mixdesign",
            constraint=UniqueText("name", "project", "revision", name="mix_name_once"),
        ),
        migrations.AddConstraint(
            model_name="property",
            constraint=UniqueText("name", name="property_name_once"),
        ),
        migrations.AddConstraint(
            model_name="room",
            constraint=UniqueText("name", name="room_name_once"),
        ),
        migrations.AddConstraint(
            model_name="specimen",
            constraint=UniqueText("code", name="specimen_code_once"),
        ),
        migrations.AddConstraint(
            model_name="specimenset",
            constraint=UniqueText("code", name="set_code_once"),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=UniqueText("username", name="username_once"),
        ),
    ]
