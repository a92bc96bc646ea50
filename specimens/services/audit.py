"""The audit trail: everything that people changed, as one list.

Its sources are found from the models. A source is a record's history, or a table that says who did something
and when, in a pair of fields such as `made_by` and `made_at`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from django.apps import apps
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Value

from specimens.access import Role, require_role, visible
from specimens.formatting import NO_VALUE, millimetres, quantity_label
from specimens.models.access_changes import AccessChange
from specimens.models.base import Record
from specimens.models.creep import LoadLevel
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.readings import Amendment
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services.history import (
    Change,
    FieldChange,
    RecordCache,
    change_between,
    differences,
    name_of,
    url_of,
)

CHUNK_CHANGES = 500
# What a specimen's results rest on, though it does not lead to the specimen.
INDIRECT_LOOKUPS = {
    Sample: "sets__specimens",
    SpecimenSet: "specimens",
    Material: "sets__specimens",
    MixDesign: "sets__specimens",
    LoadLevel: "tests__specimen",
}


@dataclass(frozen=True)
class AuditSource:
    model: Any
    who: str = "history_user"
    when: str = "history_date"

    @property
    def is_history(self) -> bool:
        return issubclass(self.model, Record)

    @property
    def name(self) -> str:
        return self.model._meta.model_name

    @property
    def label(self) -> str:
        return "corrections and voids" if self.model is Amendment else self.model._meta.verbose_name_plural

    def rows(self) -> QuerySet[Any]:
        table = self.model.history if self.is_history else self.model._base_manager
        return table.filter(**{f"{self.when}__isnull": False}).order_by()


AuditTrail = dict[AuditSource, QuerySet[Any]]


@cache
def kinds() -> dict[str, AuditSource]:
    found = filter(None, map(_kind_of, apps.get_models()))
    return {kind.name: kind for kind in sorted(found, key=lambda kind: kind.label.lower())}


def of_lab() -> AuditTrail:
    """Return the whole trail. It is for managers only, as it holds every project and deleted records."""
    return {kind: kind.rows() for kind in kinds().values()}


def of_specimen(user: User, specimen: Specimen) -> AuditTrail:
    require_role(user, Role.TECHNICIAN)  # It holds drafts and the staff's notes.
    trail = {}
    for kind in kinds().values():
        if (about := _specimen_filter(kind, specimen)) and user.is_at_least(kind.model.access.read):
            rows = kind.rows().filter(about)
            # The other kinds are seen by whoever sees the specimen's project.
            is_narrower = not user.is_manager and (kind.model.access.owner or kind.model.access.reaches)
            trail[kind] = rows.filter(_shown_or_deleted(user, kind.model)) if is_narrower else rows
    return trail


def _shown_or_deleted(user: User, model: Any) -> Q:
    its_record = Q(pk=OuterRef("id"))
    return Exists(visible(user, model).filter(its_record)) | ~Exists(model._base_manager.filter(its_record))


def changes(reader: User, trail: AuditTrail, start: int, stop: int) -> list[Change]:
    """Return a slice of the trail, newest first."""
    return _changes_at(_keys(trail)[start:stop], RecordCache(reader)) if trail else []


def all_changes(reader: User, trail: AuditTrail) -> Iterator[Change]:
    """Yield the whole trail, newest first. It is sorted once, and loaded in chunks."""
    keys = _keys(trail).iterator(CHUNK_CHANGES) if trail else iter(())
    while chunk := list(islice(keys, CHUNK_CHANGES)):
        yield from _changes_at(chunk, RecordCache(reader))


def _keys(trail: AuditTrail) -> QuerySet[Any]:
    """The database merges the sources by their time indexes."""
    first, *others = (
        rows.values(audit_time=F(kind.when), audit_kind=Value(kind.name), audit_row=F("pk"))
        for kind, rows in trail.items()
    )
    return first.union(*others, all=True).order_by("-audit_time", "audit_kind", "-audit_row")


def _changes_at(merged: Iterable[dict[str, Any]], named: RecordCache) -> list[Change]:
    keys = [(key["audit_kind"], key["audit_row"]) for key in merged]
    by_kind = defaultdict(list)
    for name, pk in keys:
        by_kind[name].append(pk)
    rows = {name: _load(kinds()[name], pks, named) for name, pks in by_kind.items()}
    return [_change(kinds()[name], rows[name][pk], named) for name, pk in keys]


def _kind_of(model: Any) -> AuditSource | None:
    if issubclass(model, Record):
        return AuditSource(model)
    names = [field.name for field in model._meta.fields]
    verbs = [name[:-3] for name in names if name.endswith("_by") and f"{name[:-3]}_at" in names]
    if "observed_at" in names:
        # Observations come by the million, and each shows who entered it where it is listed.
        verbs = [verb for verb in verbs if verb != "entered"]
    is_listed = verbs and hasattr(model, "access")
    return AuditSource(model, f"{verbs[0]}_by", f"{verbs[0]}_at") if is_listed else None


@cache
def _path(model: Any, target: Any) -> list[Any]:
    """Return the shortest chain of relations from one model to another, or an empty list."""
    chains: list[list[Any]] = [[]]
    seen = {model, Specimen} - {target}
    for chain in chains:
        meta = (chain[-1].related_model if chain else model)._meta
        for field in (*meta.fields, *meta.many_to_many):
            if field.related_model is target:
                return [*chain, field]
            if field.is_relation and field.related_model not in seen:
                seen.add(field.related_model)
                chains.append([*chain, field])
    return []


def _specimen_filter(kind: AuditSource, specimen: Specimen) -> Q:
    model = kind.model
    if model is Specimen:
        return Q(id=specimen.pk)
    if model in INDIRECT_LOOKUPS:
        return Q(id__in=model.objects.filter(**{INDIRECT_LOOKUPS[model]: specimen}).values("pk"))
    about = Q()
    for target in (specimen, specimen.set):
        if chain := _path(model, type(target)):
            leads_to_it = Q(**{"__".join(field.name for field in chain): target})
            if any(field.many_to_many for field in chain):  # History has no such fields.
                leads_to_it = Q(id__in=model._base_manager.filter(leads_to_it).values("pk"))
            about |= leads_to_it
    return about


def _load(kind: AuditSource, pks: list[int], named: RecordCache) -> dict[int, Any]:
    """Load rows by primary key. Each row of a history gets its previous state as `earlier`."""
    table = kind.rows()
    if not kind.is_history:
        return table.select_related(*(f.name for f in kind.model._meta.fields if f.is_relation)).in_bulk(pks)
    before = table.filter(id=OuterRef("id"), pk__lt=OuterRef("pk")).order_by("-pk")
    states = table.annotate(earlier_pk=Subquery(before.values("pk")[:1])).in_bulk(pks)
    earlier = table.in_bulk([state.earlier_pk for state in states.values() if state.earlier_pk])
    for state in states.values():
        state.earlier = earlier.get(state.earlier_pk)
        named.expect(User, state.history_user_id)
        named.expect(kind.model, state.id)
        named.expect_keys(state.tracked_fields, state)
        named.expect_keys(state.tracked_fields, state.earlier)
    return states


def _change(kind: AuditSource, row: Any, named: RecordCache) -> Change:
    if kind.is_history:
        return change_between(row.earlier, row, named)
    reasons = [field.name for field in row._meta.fields if field.name.endswith("reason")]
    others = [field for field in row._meta.fields if field.name not in ("id", kind.who, kind.when, *reasons)]
    change = Change(
        when=getattr(row, kind.when),
        who=getattr(row, kind.who),
        what=kind.who.removesuffix("_by").capitalize(),
        why=" ".join(getattr(row, name) for name in reasons),
        fields=differences(others, None, row, named),
        subject=name_of(row),
        url=url_of(row),
        is_first=True,
    )
    # These two tables hold an old and a new value themselves.
    if isinstance(row, AccessChange):
        fields = [FieldChange(row.label, row.old, row.new)]
        return change._replace(what="Changed", subject=str(row), fields=fields, is_first=False)
    return _amendment(row, change) if isinstance(row, Amendment) else change


def _amendment(row: Amendment, change: Change) -> Change:
    old, new, specimen = row.reading, row.replacement, row.reading.test.specimen
    label = "gauge value (mm)" if old.from_gauge else quantity_label(old.unit).lower()
    fields = [FieldChange(label, millimetres(old.value_mm), millimetres(new.value_mm) if new else NO_VALUE)]
    if new and new.from_gauge != old.from_gauge:
        kinds_of_value = ["deformation", "gauge value"]
        fields.append(FieldChange("read as", kinds_of_value[old.from_gauge], kinds_of_value[new.from_gauge]))
    if new and new.observed_at != old.observed_at:
        fields.append(FieldChange("observed at", old.time_text, new.time_text))
    return change._replace(
        what="Corrected" if new else "Voided",
        subject=f"Reading of {specimen} at {old.time_text}",
        url=specimen.get_absolute_url(),
        fields=fields,
        is_first=False,
    )
