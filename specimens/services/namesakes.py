"""Telling apart the ingredients or mixes of different projects that have the same name."""

from collections import Counter
from collections.abc import Iterable

from specimens.collation import fold
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project


def distinct_names(records: Iterable[Material | MixDesign]) -> dict[int, str]:
    """Each record's name by its id. A name that several have is followed by its project's code."""
    names = {one: str(one) for one in records}
    counts = Counter(map(fold, names.values()))
    namesakes = {one for one, name in names.items() if counts[fold(name)] > 1}
    projects = Project.objects.filter(pk__in={one.project_id for one in namesakes if one.project_id})
    codes: dict[int | None, str] = dict(projects.values_list("pk", "code"))
    return {
        one.pk: f"{name} ({codes.get(one.project_id, 'shared')})" if one in namesakes else name
        for one, name in names.items()
    }
