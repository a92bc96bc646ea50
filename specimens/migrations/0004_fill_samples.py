"""Give each stored set a sample."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.utils import timezone

SHARED = ("project_id", "material_id", "mix_id", "cast_at", "simulated")
ONE_SUBMISSION = timedelta(seconds=10)


def cast_together(apps: Any, births: dict[int, Any], imported: set[int]) -> list[list[Any]]:
    """Group the sets that one person registered in one go, of one casting, for different tests or ages."""
    plans = defaultdict(set)
    planned = apps.get_model("specimens", "PlannedTest").objects.order_by()
    for pk, *plan in planned.values_list("specimen__set", "kind", "age_days"):
        plans[pk].add(tuple(plan))

    def joins(one: Any, group: list[Any]) -> bool:
        first = group[0]
        return (
            all(
                its.cast_at and plans[its.pk] and its.pk in births and its.pk not in imported
                for its in (one, first)
            )
            and all(getattr(one, name) == getattr(first, name) for name in (*SHARED, "curing", "source"))
            and births[one.pk].history_user_id == births[first.pk].history_user_id
            and births[one.pk].history_date - births[first.pk].history_date < ONE_SUBMISSION
            and not any(plans[one.pk] & plans[other.pk] for other in group)
        )

    groups: list[list[Any]] = []
    for one in apps.get_model("specimens", "SpecimenSet").objects.order_by("pk"):
        if groups and joins(one, groups[-1]):
            groups[-1].append(one)
        else:
            groups.append([one])
    return groups


def fill(apps: Any, schema_editor: Any) -> None:
    Sample, SampleState, SpecimenSet, SetState, Run = (
        apps.get_model("specimens", name)
        for name in ("Sample", "HistoricalSample", "SpecimenSet", "HistoricalSpecimenSet", "ImportedRun")
    )
    births = {one.id: one for one in SetState.objects.filter(history_type="+")}
    makers = {
        pk: run.source_id
        for run in Run.objects.filter(model="specimens.specimenset", role="made")
        for pk in range(run.first_id, run.last_id + 1)
    }
    for group in cast_together(apps, births, set(makers)):
        first, birth = group[0], births.get(group[0].pk)
        values = {name: getattr(first, name) for name in ("code", *SHARED)} | {"version": 1}
        sample = Sample.objects.create(code_key=first.code_key, **values)
        SpecimenSet.objects.filter(pk__in=[one.pk for one in group]).update(sample=sample)
        SampleState.objects.create(
            id=sample.pk,
            history_type="+",
            history_date=birth.history_date if birth else timezone.now(),
            history_change_reason="Added by an upgrade.",
            **values,
        )
        if source := makers.get(first.pk):  # So that a void of the import takes the sample too.
            Run.objects.create(
                source_id=source, model="specimens.sample", first_id=sample.pk, last_id=sample.pk
            )
    # Without this, every set would seem to have been edited since its last state.
    SetState.objects.update(sample=Subquery(SpecimenSet.objects.filter(pk=OuterRef("id")).values("sample")))


class Migration(migrations.Migration):
    dependencies = [("specimens", "0003_fill_stored_labs")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
