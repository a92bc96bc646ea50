"""Storing a mix design with its components, alone or as a series, and weighing out a batch."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from specimens import bulk
from specimens.access import require_write
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.text_keys import matching
from specimens.services import records
from specimens.standards import mixes, series
from specimens.validators import MIN_POSITIVE, as_validation_error

MAX_COMPONENTS = 40
COMPONENT_COLUMNS = ["material_id", "amount", "basis", "is_base", "fraction"]
_component_row = attrgetter(*COMPONENT_COLUMNS)

Levels = Mapping[Material, Sequence[float]]
Draft = tuple[MixDesign, list[MixComponent]]


@transaction.atomic
def save(*, user: User, mix: MixDesign, components: Sequence[MixComponent], reason: str = "") -> MixDesign:
    """Store a new or changed mix, and return it.

    What has been cast keeps its recipe: a change to that is stored, and returned, as the next revision.
    """
    require_write(user, mix)
    set_fractions(mix, components)
    if mix._state.adding:
        _require_free_name(mix)
        return _store(user, mix, components, reason)
    stored = records.lock_unchanged(mix)
    require_write(user, stored)
    *earlier, newest = stored.all_revisions()
    if newest != stored:
        raise records.Conflict(f"Revision {newest.revision} has replaced this one.")
    is_cast = stored.has_been_cast()
    if mix.project_id != stored.project_id and (is_cast or earlier):
        raise ValidationError({"project": "A mix that has been cast stays in its project. Copy it instead."})
    _require_free_name(mix)
    if is_cast and _differs(stored, mix, components):
        earlier.append(stored)
        mix = _copy_of(mix, mix.name)
        mix.revision, mix.original_id = stored.revision + 1, stored.lineage
        mix.name_key = stored.name_key  # That of a twin is handed on.
    if mix.name != stored.name:
        for revision in earlier:
            revision.name = mix.name
            records.save(user=user, record=revision, reason=reason)
    return _store(user, mix, components, reason)


def add_batch(*, user: User, to: MixDesign, mix: MixDesign, components: Sequence[MixComponent]) -> MixDesign:
    """Store `mix` as a further batch of `to`. It joins its lineage, so the models keep them in one fold."""
    mix.is_batch = True
    return add_revision(user=user, to=to, mix=mix, components=components)


@transaction.atomic
def add_revision(
    *, user: User, to: MixDesign, mix: MixDesign, components: Sequence[MixComponent]
) -> MixDesign:
    """Store `mix` after the last revision of `to`. It keeps its own number if that is higher."""
    first = records.lock(MixDesign, to.lineage)
    mix.name, mix.name_key, mix.project = first.name, first.name_key, to.project
    last = first.all_revisions().latest("revision")
    mix.original, mix.revision = first, max(mix.revision, last.revision + 1)
    set_fractions(mix, components)
    return _store(user, mix, components, f"A further {'batch' if mix.is_batch else 'revision'}")


def draft_series(mix: MixDesign, components: Sequence[MixComponent], levels: Levels) -> list[Draft]:
    """Return the mixes of a series, validated but not stored. They are named after `mix`."""
    _check(mix, components)
    with as_validation_error(mixes.MixError):
        recipes = series.grid(_recipe(components), {one.name: amounts for one, amounts in levels.items()})
    drafts = []
    for number, recipe in enumerate(recipes, start=1):
        own = [
            MixComponent(**one.as_given() | {"amount": varied.amount})
            for one, varied in zip(components, recipe, strict=True)
        ]
        amounts = ", ".join(f"{one.material} {one.amount:g}" for one in own if one.material in levels)
        draft = _copy_of(mix, f"{mix.name} {number:0{len(str(len(recipes)))}} ({amounts})")
        try:
            set_fractions(draft, own)
        except ValidationError as error:
            raise ValidationError(f"At {amounts}: {' '.join(error.messages)}") from error
        drafts.append((draft, own))
    return drafts


def save_series(
    *, user: User, mix: MixDesign, components: Sequence[MixComponent], levels: Levels
) -> list[MixDesign]:
    require_write(user, mix)
    made = save_drafts(user=user, drafts=draft_series(mix, components, levels))
    return list(MixDesign.objects.with_recipes().filter(pk__in=[one.pk for one in made]).order_by("pk"))


def save_drafts(*, user: User, drafts: Sequence[Draft]) -> list[MixDesign]:
    """Store the drafts of one series in bulk, since on SQLite a transaction blocks every other writer."""
    new = [mix for mix, _ in drafts]
    for mix, own in drafts:
        mix.recipe = _in_words(own)
    try:
        with transaction.atomic():
            _require_free_name(*new)
            records.create_all(user=user, model=MixDesign, new=new)
            rows = ((mix.pk, *_component_row(one)) for mix, own in drafts for one in own)
            bulk.insert(MixComponent, ["mix_id", *COMPONENT_COLUMNS], rows)
    except IntegrityError as error:
        raise records.Conflict("Someone else has just saved a mix with one of these names.") from error
    return new


def batch(mix: MixDesign, mass: float, of: MixComponent | None = None) -> list[tuple[MixComponent, float]]:
    """Return the mass of each component, in the unit of `mass`.

    `mass` is that of the whole batch, or that of the component `of`.
    """
    whole = mass / of.fraction if of else mass
    return [(one, whole * one.fraction) for one in mix.used]


def set_fractions(mix: MixDesign, components: Sequence[MixComponent]) -> None:
    """Set each component's mass fraction, or raise ValidationError if the recipe is impossible."""
    if mix.conditions and not components:  # Some tables describe a mix by its ratios alone.
        return
    _check(mix, components)
    with as_validation_error(mixes.MixError):
        fractions = mixes.mass_fractions(_recipe(components))
    for one, fraction in zip(components, fractions.values(), strict=True):
        one.fraction = fraction if fraction > MIN_POSITIVE else 0.0  # Drops the solver's rounding error.


def _check(mix: MixDesign, components: Sequence[MixComponent]) -> None:
    if len(components) > MAX_COMPONENTS:
        raise ValidationError(f"A mix can have {MAX_COMPONENTS} components.")
    for one in components:
        one.clean_fields(exclude=["mix", "material", "fraction"])
        # Whoever sees a mix sees the names of its ingredients.
        if one.material.project_id not in (None, mix.project_id):
            raise ValidationError(
                f"{one.material} belongs to another project. Use shared ingredients, or the mix's project's."
            )


def _recipe(components: Sequence[MixComponent]) -> list[mixes.Component]:
    base = tuple(one.material.name for one in components if one.is_base)
    return [
        mixes.Component(one.material.name, one.amount, mixes.Basis(one.basis), base) for one in components
    ]


def _require_free_name(mix: MixDesign, *of_its_series: MixDesign) -> None:
    names = [one.name for one in (mix, *of_its_series)]
    namesakes = MixDesign.objects.filter(matching("name", *names), project=mix.project_id, original=None)
    if taken := namesakes.exclude(pk=mix.lineage).first():
        raise ValidationError({"name": f"There is a mix called {taken.name} already."})


def _in_words(components: Sequence[MixComponent]) -> str:
    return "; ".join(map(str, components))


def _differs(stored: MixDesign, mix: MixDesign, components: Sequence[MixComponent]) -> bool:
    before = [one.as_given() for one in stored.components.select_related("material")]
    # Browsers send line ends their own way.
    same_method = stored.instructions.split() == mix.instructions.split()
    same_conditions = stored.conditions == (mix.conditions or {})
    return not (same_method and same_conditions) or before != [one.as_given() for one in components]


def _copy_of(mix: MixDesign, name: str) -> MixDesign:
    return MixDesign(name=name, project=mix.project, instructions=mix.instructions, conditions=mix.conditions)


def _store(user: User, mix: MixDesign, components: Sequence[MixComponent], reason: str) -> MixDesign:
    if not mix._state.adding:
        MixComponent.objects.filter(mix=mix).delete()
    mix.recipe = _in_words(components)
    records.save(user=user, record=mix, reason=reason)
    MixComponent.objects.bulk_create(
        MixComponent(mix=mix, fraction=one.fraction, **one.as_given()) for one in components
    )
    return MixDesign.objects.with_recipes().get(pk=mix.pk)
