"""What a kind of report finds in the records, before `content` words and freezes it."""

from dataclasses import dataclass

from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import Section


@dataclass
class Chapter:
    name: str
    """Short, such as a set's code. The summary of results names the chapter by it."""
    title: str
    sets: list[SpecimenSet]
    """Those that it rests on. Their specimens can then not be deleted."""
    sections: list[Section]


@dataclass
class Findings:
    title: str
    """What was tested. It is the report's title, unless the author gives one."""
    facts: list[tuple[str, str]]
    """Printed on the first page, after the client and the project."""
    chapters: list[Chapter]
    interim: bool = False
    """Whether the report says of itself that results are still to come."""

    @property
    def sets(self) -> list[SpecimenSet]:
        return list(dict.fromkeys(one for chapter in self.chapters for one in chapter.sets))

    @property
    def sections(self) -> list[Section]:
        return [one for chapter in self.chapters for one in chapter.sections]

    @property
    def instrument_ids(self) -> set[int]:
        return {pk for one in self.sections for pk in one.instrument_ids}

    @property
    def model_ids(self) -> set[int]:
        return {one.model_id for one in self.sections if one.model_id}
