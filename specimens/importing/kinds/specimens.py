"""Specimens, with their materials, sets and creep tests."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from math import isclose
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction

from specimens.access import visible
from specimens.collation import fold
from specimens.formatting import moment
from specimens.importing.findings import NEW, RowFindings
from specimens.importing.importer import Created, R, RowConflict, RowImporter, in_chunks, renamed
from specimens.importing.source import Source
from specimens.importing.throttling import dry_run
from specimens.models.creep import CONDITION_DESCRIPTORS, CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import in_any_spelling, matching, named_by
from specimens.services import records, sets
from specimens.services.file_questions import meaning_in_words
from specimens.tables.creep import SPECIMEN_NAMES, SpecimenRow, parse_specimens
from specimens.tables.errors import Problem, quoted
from specimens.tables.headers import split_header

CHUNK_ROWS = 10
BULK_ROWS = 50  # Stored in bulk, they hold the database about as long as CHUNK_ROWS one by one.
# What a row gives under the name of one of these fields is stored in it.
PLAIN_FIELDS = {field.name for field in Specimen._meta.fields} - {"code", "project", "set", "descriptors"}
OF_SPECIMEN = [field.name for field in fields(SpecimenRow) if field.name in PLAIN_FIELDS]
PROPERTIES = ("family", "surface", "density_kg_m3", "elastic_modulus_mpa")
OF_TEST = ("rig", "x0_mm", "limit_mm")
CAST_NAMES = ("cast_at", "cast", "cast on", "casting date", "made on")

T = TypeVar("T")


@dataclass(frozen=True)
class SpecimenSetRow(SpecimenRow):
    mix: str = ""
    cast_at: datetime | None = None
    curing: str = ""
    simulated: bool = False

    @property
    def of_set(self) -> tuple[Any, ...]:
        """The values that all specimens of a set share."""
        made_of = self.mix or self.product or self.family
        return fold(self.project), fold(made_of), self.cast_at, self.curing, self.simulated

    def given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) not in (None, "")}


class SpecimenImporter(RowImporter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        mixes, cast_times = source.texts("mix", "mix design", "mix name"), self._cast_times()
        of_sets = mixes, cast_times, source.texts("curing"), simulated_rows(source)
        rows = [
            SpecimenSetRow(**vars(row), mix=mix, cast_at=cast_at, curing=curing, simulated=simulated)
            for row, mix, cast_at, curing, simulated in zip(
                parse_specimens(self.table), *of_sets, strict=True
            )
        ]
        source.roles = {column.header: "descriptor" for column in self.table.columns}
        self.project = "" if all(row.project for row in rows) else source.project_for_the_rest()
        self.is_past = bool(source.given("ended"))
        source.listed_specimens = {fold(row.code) for row in rows}
        self._require_distinct_codes(rows)
        self._require_alike_sets(rows)
        self.chunks = in_chunks(rows, BULK_ROWS if self.is_past else CHUNK_ROWS)

    def describe(self, row: SpecimenSetRow) -> str:
        values = row.given(
            *OF_SPECIMEN, *PROPERTIES, "load_n", "stress_kpa", *OF_TEST, "cast_at", "loaded_at"
        )
        listed = "".join(f", {_in_words(name, value)}" for name, value in (values | row.descriptors).items())
        listed += ", past test" * self.is_past
        return f"{row.code}: {row.mix or row.product or row.family} in {row.project or self.project}{listed}"

    def check(self, chunk: Sequence[SpecimenSetRow], findings: RowFindings) -> None:
        if self.is_past:
            with dry_run():
                if self._load_in_bulk(chunk):
                    findings.add(NEW, (Problem(self.describe(row), row.row) for row in chunk), len(chunk))
                    return
        for part in in_chunks(chunk, CHUNK_ROWS):
            super().check(part, findings)

    def store(self, chunk: Sequence[SpecimenSetRow]) -> Created:
        return self.made if self.is_past and self._load_in_bulk(chunk) else super().store(chunk)

    def _load_in_bulk(self, rows: Sequence[SpecimenSetRow]) -> bool:
        """Store past tests, which come by the thousand, if all of the rows are new and valid.

        Otherwise store nothing and return False, so that `load` can say what is the matter with each row.
        """
        taken = Specimen.objects.filter(in_any_spelling("code", *(row.code for row in rows)))
        if taken.exists() or any(self._renamed.get(fold(row.code)) for row in rows):
            return False
        self.made = Created(len(rows))
        try:
            with transaction.atomic():
                self._create_past_tests(rows)
        except (ValidationError, PermissionDenied, IntegrityError):
            return False
        return True

    def _create_past_tests(self, rows: Sequence[SpecimenSetRow]) -> None:
        projects = _once_for(rows, ["project"], self._project)
        loads = _once_for(
            rows, ["project", "load_n", "stress_kpa"], lambda row: self._load_level(row, projects[row.code])
        )
        made_of = _once_for(
            rows, ["project", "mix", "product", "family"], lambda row: self._made_of(row, projects[row.code])
        )
        wanted = [
            self._set_values(row, projects[row.code], loads[row.code], made_of[row.code]) for row in rows
        ]
        stored = SpecimenSet.objects.filter(in_any_spelling("code", *(values["code"] for values in wanted)))
        by_code = {fold(one.code): one for one in stored.select_related("project", "material", "mix")}
        of_rows = [by_code.setdefault(fold(values["code"]), SpecimenSet(**values)) for values in wanted]
        for its_set, values in zip(of_rows, wanted, strict=True):
            if not all(_is_same(getattr(its_set, name), value) for name, value in values.items()):
                raise ValidationError("Another set has this code.")
        new_sets = [one for one in by_code.values() if one.pk is None]
        samples = list(map(Sample.of_set, new_sets))
        self._create_all(Sample, samples)
        for its_set, sample in zip(new_sets, samples, strict=True):
            its_set.sample = sample
        self._create_all(SpecimenSet, new_sets)
        specimens = list(map(_specimen, rows, of_rows))
        self._create_all(Specimen, specimens)
        self.made.specimen_ids.update(one.pk for one in specimens)
        method = CreepMethod.default()
        self._add_past(
            [self._test(row, one, loads[row.code], method) for row, one in zip(rows, specimens, strict=True)]
        )

    def _create_all(self, model: type[R], new: list[R]) -> None:
        records.create_all(user=self.user, model=model, new=new)
        self.made.ids[model] += [one.pk for one in new]

    def load(self, row: SpecimenSetRow) -> bool:
        project = self._project(row)
        if stored := self._stored(row, project):
            _require_same(row, stored)
            self.made.found[Specimen].append(stored.pk)
            if (
                self.is_past
                and not CreepTest.objects.filter(specimen=stored, state__in=CreepTest.OVER).exists()
            ):
                raise RowConflict({"code": f"{row.code} is there, but not as a test that has ended."})
            return False
        load, loaded_at = self._load_level(row, project), row.loaded_at or self.source.loaded_at
        specimen = self.save(_specimen(row, self._set(row, project, load)))
        self.made.specimen_ids.add(specimen.pk)
        if self.is_past:
            self._add_past([self._test(row, specimen, load, CreepMethod.default())])
        elif load or loaded_at or row.given(*OF_TEST) or not (row.mix or row.cast_at):
            test = self.save(self._test(row, specimen, load, CreepMethod.default()))
            if loaded_at:
                sets.start(user=self.user, test=test, loaded_at=loaded_at)
        return True

    def _project(self, row: SpecimenSetRow) -> Project:
        return self.save(self.source.project(row.project or self.project))

    def _test(
        self, row: SpecimenSetRow, specimen: Specimen, load: LoadLevel | None, method: CreepMethod
    ) -> CreepTest:
        loaded_at = (row.loaded_at or self.source.loaded_at) if self.is_past else None
        return CreepTest(
            specimen=specimen, load_level=load, method=method, loaded_at=loaded_at, **row.given(*OF_TEST)
        )

    def _add_past(self, tests: list[CreepTest]) -> None:
        self.made.ids[GaugeSegment] += [one.pk for one in sets.add_past(user=self.user, tests=tests)]
        self.made.ids[CreepTest] += [test.pk for test in tests]

    def _stored(self, row: SpecimenSetRow, project: Project) -> Specimen | None:
        """Find the row's specimen by its code, or by the code that it had, if it is otherwise the same."""
        here = visible(self.user, Specimen).filter(project=project)
        if stored := here.filter(matching("code", row.code)).first():
            return stored
        for stored in here.filter(pk__in=self._renamed[fold(row.code)]):
            with suppress(RowConflict):
                _require_same(row, stored)
                return stored
        return None

    @cached_property
    def _renamed(self) -> dict[str, list[int]]:
        return renamed(Specimen, "code")

    def _cast_times(self) -> list[datetime | None]:
        column = self.source.take(*CAST_NAMES)
        times = column.datetimes().to_pydatetime() if column else [None] * len(self.table)
        return [None if pd.isna(time) else time for time in times]

    def _require_distinct_codes(self, rows: list[SpecimenSetRow]) -> None:
        """Refuse a repeated code. Two spellings are two specimens only if the lab has stored both."""
        stored = dict(visible(self.user, Specimen).values_list("code_key", "pk"))
        named = pd.Index([named_by(row.code, stored) or fold(row.code) for row in rows])
        self.table.require(*SPECIMEN_NAMES).reject_where(named.duplicated(), "{} is listed twice.")

    def _require_alike_sets(self, rows: list[SpecimenSetRow]) -> None:
        """Check that each set's rows agree, across the whole file, since chunks are checked separately."""
        if column := self.table.find("set", "specimen set", "series"):
            firsts: dict[str, tuple[Any, ...]] = {}
            odd = [
                bool(row.set) and firsts.setdefault(fold(row.set), row.of_set) != row.of_set for row in rows
            ]
            column.reject_where(
                np.array(odd), "Set {} has another project, product, casting or curing further up."
            )

    def _load_level(self, row: SpecimenSetRow, project: Project) -> LoadLevel | None:
        if not (row.load_n or row.stress_kpa):
            return None
        stated = {"force_n": row.load_n} if row.load_n else {"stress_kpa": row.stress_kpa}
        return self.save(project.load_levels.filter(**stated).first() or LoadLevel(project=project, **stated))

    def _made_of(self, row: SpecimenSetRow, project: Project) -> Material | MixDesign:
        if row.mix:
            mixes = self.source.usable(MixDesign, project, "-revision")
            if mix := mixes.filter(matching("name", row.mix)).first():
                return mix
            raise ValidationError({"mix": f"There is no mix {quoted(row.mix)}. Import the mixes first."})
        if not (name := row.product or row.family):
            raise ValidationError({"product": "No product or mix is named. Add a product column."})
        known = self.source.usable(Material, project).filter(matching("name", name)).first()
        return known or self.save(Material(name=name, project=project, **row.given(*PROPERTIES)))

    def _set(self, row: SpecimenSetRow, project: Project, load: LoadLevel | None) -> SpecimenSet:
        same = self._set_values(row, project, load, self._made_of(row, project))
        code = same.pop("code")
        known = SpecimenSet.objects.filter(matching("code", code), **same).first()
        return self.save(known or SpecimenSet(code=code, **same))

    def _set_values(
        self, row: SpecimenSetRow, project: Project, load: LoadLevel | None, made_of: Material | MixDesign
    ) -> dict[str, Any]:
        """Describe the row's set. By default, one product, casting, curing and load form a set."""
        parts = [project.code, made_of, row.cast_at and moment(row.cast_at), load, row.curing]
        if self.is_past:
            conditions = [
                one for name, one in row.descriptors.items() if name.startswith(CONDITION_DESCRIPTORS)
            ]
            parts += ["past", *map(_as_text, conditions)]
        return {
            "code": row.set or " ".join(str(part) for part in parts if part)[:100],
            "project": project,
            "mix" if row.mix else "material": made_of,
            "simulated": row.simulated,
            **row.given("cast_at", "curing"),
        }


def _specimen(row: SpecimenSetRow, its_set: SpecimenSet) -> Specimen:
    # What differs from the material's own value stays with the specimen.
    own = {
        name: one
        for name, one in row.given(*PROPERTIES).items()
        if not _is_same(getattr(its_set.material, name, None), one)
    }
    return Specimen(
        code=row.code,
        project=its_set.project,
        set=its_set,
        descriptors=row.descriptors | own,
        **row.given(*OF_SPECIMEN),
    )


def _once_for(
    rows: Sequence[SpecimenSetRow], names: list[str], find: Callable[[SpecimenSetRow], T]
) -> dict[str, T]:
    """Return what `find` gives, by code. It is called once for the rows that agree in these fields."""
    found: dict[Any, T] = {}
    key_of = attrgetter(*names)
    for row in rows:
        if key_of(row) not in found:
            found[key_of(row)] = find(row)
    return {row.code: found[key_of(row)] for row in rows}


def _require_same(row: SpecimenSetRow, specimen: Specimen) -> None:
    """Raise RowConflict if the row differs from the stored specimen. Empty cells are ignored."""
    test, its_set = getattr(specimen, "creep_test", None), specimen.set
    load = test and test.load_level
    stored = {name: getattr(specimen, name) for name in OF_SPECIMEN}
    stored |= {
        name: specimen.descriptors.get(name, getattr(its_set.material, name, None)) for name in PROPERTIES
    }
    stored |= {name: getattr(test, name, None) for name in (*OF_TEST, "loaded_at")}
    stored |= {"set": its_set.code, "cast_at": its_set.cast_at, "curing": its_set.curing}
    stored |= dict.fromkeys(("product", "mix"), getattr(its_set.made_of, "name", None))
    stored |= {"load_n": load and load.total_n} if row.load_n else {}
    stored |= {"stress_kpa": test and test.stress_kpa} if row.stress_kpa and not row.load_n else {}
    for name, value in (row.given(*stored) | row.descriptors).items():
        old = stored.get(name, specimen.descriptors.get(name))
        if not _is_same(old, value):
            raise RowConflict(
                {name: f"{row.code} is there with {_in_words(name, old)}, not {_as_text(value)}."}
            )


def _is_same(old: Any, new: Any) -> bool:
    if isinstance(old, str) and isinstance(new, str):
        return fold(old) == fold(new)
    return isclose(old, new) if isinstance(old, float) and isinstance(new, float) else old == new


def _in_words(name: str, value: Any) -> str:
    """`thickness_mm` and 50 give `thickness 50 mm`."""
    words, unit = split_header(name)
    return " ".join(filter(None, [meaning_in_words(words), _as_text(value), None if value is None else unit]))


def _as_text(value: Any) -> str:
    if isinstance(value, datetime):
        return moment(value)
    return f"{value:.10g}" if isinstance(value, float) else str(value or "empty")


def simulated_rows(source: Source) -> list[bool]:
    """Read the "simulated" column. Anything but a clear no counts as yes."""
    return [text.lower() not in ("", "no", "false", "0", "-") for text in source.texts("simulated")]


IMPORTER = SpecimenImporter
