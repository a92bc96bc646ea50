"""Past results with their mixes: a row for each mix and age, or a column for each age."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache, partial
from math import inf
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError

from specimens.breaking.registry import all_kinds
from specimens.collation import fold
from specimens.importing.findings import CONFLICT, INVALID, NEW, STORED, RowFindings
from specimens.importing.history_sheet import Casting, PastMix, PastResult, ResultKey, read_history
from specimens.importing.importer import Created, Importer, RowConflict, in_chunks, renamed
from specimens.importing.mix_sheet import Recipe, ingredient
from specimens.importing.source import Source
from specimens.models.imports import VOID_REASON
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.results import Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import matching
from specimens.services import mixes, records, results, sets
from specimens.tables.errors import Problem
from specimens.validators import validate_finite

# A result costs 1, and its casting this much more. A chunk takes about a tenth of a second.
CASTING_COST, CHUNK_COST = 4, 24
# Up to this age, a zero means that the mix had not set. Later, it more likely stands for a missing value.
MAX_SETTING_DAYS = 3
SET_SOURCE = "Past results from {}"

Part = tuple[Casting, list[PastResult]]


@dataclass
class StoredMix:
    """What the lab has of one of the file's mixes."""

    project: Project
    name: str
    batches: dict[Any, MixDesign] = field(default_factory=dict)
    """By the key of their recipe."""
    unmatched: dict[ResultKey, list[Result]] = field(default_factory=dict)
    """Its live past results whose batch or casting date is not in the file."""


@dataclass
class StoredCasting:
    set_ids: list[int] = field(default_factory=list)
    results: dict[tuple[ResultKey, int], Result] = field(default_factory=dict)
    """By key and occurrence, as first stored, so that a voided or corrected one does not come back."""

    def of(self, result: PastResult) -> Result | None:
        return self.results.get((result.key, result.occurrence))


class HistoryImporter(Importer):
    """Checks without writing, since a dry run of a thousand results would take as long as storing them."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.chunks: list[list[Part]] = []
        self._mixes: dict[PastMix, StoredMix] = {}
        self._renamed = renamed(MixDesign, "name")
        cost = CHUNK_COST
        for casting in (one for mix in read_history(source) for one in mix.castings.values()):
            for some in in_chunks(casting.results, CHUNK_COST) or [[]]:
                if cost + CASTING_COST + len(some) > CHUNK_COST:
                    self.chunks.append([])
                    cost = 0
                self.chunks[-1].append((casting, list(some)))
                cost += CASTING_COST + len(some)

    def check(self, chunk: list[Part], findings: RowFindings) -> None:
        self._begin(chunk)
        for casting, reported in chunk:
            try:
                mix = self._stored_mix(casting.mix)
                if (batch := mix.batches.get(casting.recipe.key)) is None:
                    self._draft(mix, casting.recipe)
            except (ValidationError, PermissionDenied) as error:
                findings.add(_status(error), [_problem(error, casting.row)])
                continue
            if not reported:
                findings.add(STORED if batch else NEW, [Problem(f"{mix.name}: no results", casting.row)])
            stored = self._stored_casting(batch, casting)
            for one in reported:
                try:
                    status = NEW if self._is_new(one, casting, stored) else STORED
                    findings.add(status, [Problem(_describe(one, mix.name), one.row)])
                except ValidationError as error:
                    findings.add(_status(error), [_problem(error, one.row, one.header)])

    def store(self, chunk: list[Part]) -> Created:
        self._begin(chunk)
        made = Created()
        entries: list[tuple[Specimen, PastResult]] = []
        for casting, reported in chunk:
            mix = self._stored_mix(casting.mix)
            batch = mix.batches.get(casting.recipe.key)
            stored = self._stored_casting(batch, casting)
            made.count += not (batch or reported)
            made.found[MixDesign] += [batch.pk] if batch else []
            made.found[Result] += [found.pk for one in reported if (found := stored.of(one))]
            batch = batch or self._store_batch(mix, casting.recipe)
            if new := [one for one in reported if self._is_new(one, casting, stored)]:
                entries += zip(self._store_specimens(mix, batch, casting, stored, len(new)), new, strict=True)
        for _, one in entries:
            self._saved(one.measured)
        kinds = {one.key: key for key, kind in all_kinds().items() for one in kind.yields}
        recorded = results.record(user=self.user, entries=[_entry(*pair, kinds) for pair in entries])
        made.ids[Result] += [one.pk for one in recorded.results]
        made.specimen_ids.update(specimen.pk for specimen, _ in entries)
        made.count += len(entries)
        return made

    def _begin(self, chunk: list[Part]) -> None:
        """Look records up afresh, since others may change them, but not the batches of a mix that goes on."""
        going_on = None if chunk is self.chunks[0] else chunk[0][0].mix
        self._mixes = {mix: stored for mix, stored in self._mixes.items() if mix is going_on}
        self._project = cache(self.source.project)
        self._materials: dict[tuple[str, str], Material] = {}
        self._property_names = dict(Property.objects.values_list("key", "name"))

    def _stored_mix(self, mix: PastMix) -> StoredMix:
        if mix not in self._mixes:
            self._mixes[mix] = stored = self._find_mix(mix)
            stored.unmatched = self._unmatched(mix, stored)
        return self._mixes[mix]

    def _unmatched(self, mix: PastMix, stored: StoredMix) -> dict[ResultKey, list[Result]]:
        recipes: dict[int | None, Any] = {batch.pk: key for key, batch in stored.batches.items()}
        past = Result.objects.filter(specimen__set__mix__in=list(recipes), state=Result.State.LIVE)
        found = defaultdict(list)
        for one in past.exclude(reported_property="").select_related("specimen__set"):
            own = one.specimen.set
            if (recipes[own.mix_id], own.cast_at, own.simulated) not in mix.castings:
                found[self._key(one)].append(one)
        return found

    def _key(self, one: Result) -> ResultKey:
        return ResultKey(self._property_names[one.reported_property], one.age_days, one.inputs["value"])

    def _find_mix(self, mix: PastMix) -> StoredMix:
        """Find the project's mix of this name, if it has one of the file's recipes.

        Labs use `T1` again each year, so another sheet's `T1` is told apart by the name of its file.
        """
        project, amounts = self._project(mix.project), {one.recipe.amounts for one in mix.castings.values()}
        names = mix.name, f"{mix.name} ({self.source.file_name})"
        edited = [pk for name in names for pk in self._renamed[fold(name)]]
        once = MixDesign.objects.filter(pk__in=edited, project=project.pk or 0).with_recipes()
        for name in (*(one.name for one in once if Recipe.of(one).amounts in amounts), *names):
            namesakes = MixDesign.objects.filter(matching("name", name), project=project.pk or 0)
            recipes = {one: Recipe.of(one) for one in namesakes.with_recipes()}
            if not recipes or any(one.amounts in amounts for one in recipes.values()):
                return StoredMix(project, name, {recipe.key: one for one, recipe in recipes.items()})
            if SpecimenSet.objects.filter(mix__in=namesakes, source=self._set_source).exists():
                break
        raise RowConflict(f"{name} is there with another recipe: {list(recipes)[-1].recipe}.")

    def _stored_casting(self, batch: MixDesign | None, casting: Casting) -> StoredCasting:
        if batch is None:
            return StoredCasting()
        # As they were made, since someone may have corrected a set's date.
        as_made = SpecimenSet.history.filter(
            mix=batch, cast_at=casting.cast_at, simulated=casting.simulated, history_type="+"
        ).values("id")
        past = Result.objects.filter(specimen__set__in=as_made, corrects=None).exclude(reported_property="")
        past = past.exclude(retired_for__startswith=VOID_REASON)
        stored, counts = StoredCasting(), Counter[ResultKey]()
        for one in past.select_related("specimen").order_by("pk"):
            key = self._key(one)
            counts[key] += 1
            stored.results[key, counts[key]] = one
            stored.set_ids.append(one.specimen.set_id)
        return stored

    def _is_new(self, one: PastResult, casting: Casting, stored: StoredCasting) -> bool:
        """Raise ValidationError for a new value that is implausible, or seems to replace a stored one."""
        if stored.of(one):
            return False
        validate_finite(one.key.value)
        is_unset = one.key.value == 0 and (one.key.age_days or inf) <= MAX_SETTING_DAYS
        is_accepted = is_unset or self.source.given("implausible")
        if (warning := one.measured.range_warning(one.key.value)) and not is_accepted:
            where = self.source.where_to_give("implausible")
            raise ValidationError(f"{warning} To accept such values, say so {where}.")
        if one.key.age_days and one.key.age_days < 0:
            raise ValidationError("It was tested before it was cast.")
        # A later version of a sheet shares values with the earlier one. Further replicates do not.
        overlaps = any(key in casting.counts for key, _ in stored.results)
        for (key, occurrence), other in stored.results.items():
            is_lacking = other.is_live and key[:2] == one.key[:2] and occurrence > casting.counts[key]
            if is_lacking and (overlaps or other.source == one.source):
                raise RowConflict(f"{other.specimen} has the value {key.value:g}, which the file lacks.")
        self._refuse_twin(one, casting)
        return True

    def _refuse_twin(self, one: PastResult, casting: Casting) -> None:
        """A sheet that has gained a column of conditions or dates must not bring its values a second time."""
        mix = self._stored_mix(casting.mix)
        for other in mix.unmatched.get(one.key, ()):
            own = other.specimen.set
            batch_amounts = {key[0] for key, batch in mix.batches.items() if batch.pk == own.mix_id}
            is_alike = casting.recipe.amounts in batch_amounts or other.source == one.source
            if is_alike and len({own.cast_at, casting.cast_at} - {None}) < 2:
                raise RowConflict(
                    f"{other.specimen} has this value already, with other amounts, conditions or dates. "
                    "To replace it, void the earlier import."
                )

    def _draft(self, mix: StoredMix, recipe: Recipe) -> mixes.Draft:
        draft = MixDesign(name=mix.name, project=mix.project, conditions=recipe.conditions)
        components = recipe.components(partial(self._material, mix.project))
        draft.clean_fields(exclude=["project", "original"])
        mixes.set_fractions(draft, components)
        return draft, components

    def _material(self, project: Project, name: str) -> Material:
        if (project.code, name) not in self._materials:
            found = ingredient(self.source, name, project if project.pk else None)
            found.clean_fields(exclude=["project"])
            self._materials[project.code, name] = found
        return self._materials[project.code, name]

    def _store_batch(self, mix: StoredMix, recipe: Recipe) -> MixDesign:
        self._saved(mix.project)
        draft, components = self._draft(mix, recipe)
        for one in components:
            one.material = self._saved(one.material)
        if earlier := next(iter(mix.batches.values()), None):
            batch = mixes.add_batch(user=self.user, to=earlier, mix=draft, components=components)
        else:
            batch = mixes.save(user=self.user, mix=draft, components=components)
        mix.batches[recipe.key] = batch
        return batch

    def _store_specimens(
        self, mix: StoredMix, batch: MixDesign, casting: Casting, stored: StoredCasting, count: int
    ) -> list[Specimen]:
        """Make a specimen for each result, of which nothing is known but its set."""
        specimens = [Specimen() for _ in range(count)]
        same = SpecimenSet.objects.filter(pk__in=stored.set_ids[-1:], mix=batch, source=self._set_source)
        if stored.set_ids and (known := same.first()):
            sets.add_specimens(user=self.user, specimen_set=known, specimens=specimens)
        else:
            new = SpecimenSet(
                project=mix.project, mix=batch, cast_at=casting.cast_at, source=self._set_source
            )
            new.simulated = casting.simulated
            sets.register(user=self.user, specimen_set=new, specimens=specimens)
        return specimens

    def _saved(self, record: Any) -> Any:
        return record if record.pk else records.save(user=self.user, record=record)

    @property
    def _set_source(self) -> str:
        return SET_SOURCE.format(self.source.file_name or "an imported table")


def _entry(specimen: Specimen, one: PastResult, kinds: dict[str, str]) -> results.ResultEntry:
    return results.ResultEntry(
        specimen,
        kinds[one.measured.key],
        one.tested_at,
        {"value": one.key.value, "age_days": one.key.age_days},
        note=one.note,
        confirmed=True,  # `_is_new` has checked its range.
        reported_property=one.measured.key,
        source=one.source,
    )


def _describe(one: PastResult, mix_name: str) -> str:
    at_age = f" at {one.key.age_days:g} d" if one.key.age_days else ""
    return f"{mix_name}: {one.measured.name} {one.key.value:g} {one.measured.unit}".rstrip() + at_age


def _status(error: Exception) -> str:
    return CONFLICT if isinstance(error, RowConflict) else INVALID


def _problem(error: ValidationError | PermissionDenied, row: int, column: str | None = None) -> Problem:
    return Problem(" ".join(getattr(error, "messages", error.args)), row, column)


IMPORTER = HistoryImporter
