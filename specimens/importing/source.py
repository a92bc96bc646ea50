"""The input of an importer: a table, the user who uploaded it, and their answers."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from itertools import chain, count
from typing import Self, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import F, Q, QuerySet
from django.utils.text import slugify

from specimens.access import visible
from specimens.collation import fold
from specimens.form_fields import LocalTimeField
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.text_keys import matching
from specimens.services.file_questions import Answer
from specimens.services.import_options import LEAVE_OUT, Channel
from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.table import Table

CODE_LENGTH = 20

Shared = TypeVar("Shared", Material, MixDesign)


class Source:
    def __init__(
        self, table: Table, user: User, answers: Sequence[Answer], name: str = "", in_command: bool = False
    ) -> None:
        self.user, self.file_name, self.in_command = user, name, in_command
        self.roles: dict[str, str] = {}
        """The role, such as "ingredient", of each column that is used without being looked up, by header."""
        self.value_columns: set[str] = set()
        """The headers of columns whose cells are records by themselves. Any other bad cell costs its row."""
        self.specimen_of_column: dict[str, str] = {}
        """By header, the code of the specimen whose values a column holds."""
        self.listed_specimens: set[str] = set()
        """The folded codes of the specimens that the import makes if they are not there."""
        self.channels: list[Channel] = []
        """The columns that the user may assign to specimens and rooms."""
        self.answers = answers
        self._answers = {(answer["option"], answer["subject"]): answer["choice"] for answer in answers}
        self.replace_table(table)

    @classmethod
    def within(cls, whole: "Source", table: Table, *answers: Answer) -> Self:
        """Return the source for a part of a file that holds another kind of record."""
        return cls(table, whole.user, [*whole.answers, *answers], whole.file_name, whole.in_command)

    def replace_table(self, table: Table) -> None:
        self.table, self.columns = table, list(table.columns)
        """All columns of the file. `table` keeps only those that have no meaning yet."""
        for header in (subject for option, subject in self._answers if option == LEAVE_OUT):
            table.columns = [column for column in table.columns if column.header != header]

    def given(self, option: str, subject: str | None = None) -> str:
        return self._answers.get((option, subject), "")

    def given_by_column(self, option: str) -> dict[str, str]:
        return {header: one for (name, header), one in self._answers.items() if name == option and header}

    def where_to_give(self, option: str) -> str:
        """Say where the option is given: a command has a flag for it, and the page has a field."""
        return f"with --{option.replace('_', '-')}" if self.in_command else "under “How it was read”"

    def ask(self, option: str, question: str, choices: Sequence[str], subject: str | None = None) -> str:
        """Return the answer to a question, or raise Ambiguous to have it asked."""
        if answer := self.given(option, subject) or self.given(option):
            return answer
        raise Ambiguous(question, option=option, subject=subject, choices=choices)

    def take(self, meaning: str, *synonyms: str) -> Column | None:
        """Find a column, and remove it from the table so that no other meaning can match it."""
        if column := self.table.find(meaning, *synonyms):
            self.table.columns.remove(column)
        return column

    def texts(self, meaning: str, *synonyms: str) -> list[str]:
        """Take a column and return its texts. They are all empty if there is no such column."""
        column = self.take(meaning, *synonyms)
        return column.text().tolist() if column else [""] * len(self.table)

    @cached_property
    def loaded_at(self) -> datetime | None:
        return LocalTimeField(required=False).clean(self.given("loaded_at"))

    def usable(self, model: type[Shared], project: Project | None, *order: str) -> QuerySet[Shared]:
        """Return the project's own records and then the shared ones, which may have the same names."""
        here = visible(self.user, model).filter(Q(project=project) | Q(project=None))
        return here.order_by(F("project_id").asc(nulls_last=True), *order)

    def project_for_the_rest(self) -> str:
        codes = list(visible(self.user, Project).values_list("code", flat=True))
        if not codes and self.user.is_manager:
            return self.ask("project", "The lab has no project yet. What is this one called?", ())
        if not (codes or self.given("project")):
            raise TableError("You are in no project yet. Ask a manager to add you to one.")
        return self.ask("project", "Not every row names its project. Which is it?", codes)

    def project(self, name: str) -> Project:
        """Find a project by code or name. For a manager, an unknown name gives a new, unsaved project."""
        for same in (matching("code", name), Q(name=name), matching("name", name)):
            match list(visible(self.user, Project).filter(same)[:2]):
                case [found]:
                    return found
                case [_, _]:
                    message = f"Several projects are called {quoted(name)}. Give the code of one."
                    raise ValidationError({"project": message})
        if not self.user.is_manager:
            raise ValidationError({"project": f"{quoted(name)} is not one of your projects."})
        return Project(code=_free_code(name), name=name)


def _free_code(name: str) -> str:
    """Derive an unused project code. If two names shared one, a client would see another's work."""
    stem = slugify(name, allow_unicode=True).upper()
    taken = set(map(fold, Project.objects.values_list("code", flat=True)))
    endings = chain([""], (f"-{number}" for number in count(2)))
    codes = (stem[: CODE_LENGTH - len(ending)] + ending for ending in endings)
    return next(code for code in codes if fold(code) not in taken)
