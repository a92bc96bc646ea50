"""Which tests the pages offer. What is stored or planned stays, whether or not its test is offered."""

import re

from specimens.breaking.kind import BreakingKind
from specimens.breaking.registry import all_kinds
from specimens.models.instruments import Instrument
from specimens.models.projects import CREEP, Lab
from specimens.models.samples import Sample

# Not "flow" or "spread" alone, which a foam has too: of heat, or of flames.
FRESH_TEST = re.compile(r"slump|fresh|air content|flow table|vebe|setzma|ausbreit|frisch|affaissement", re.I)
CONCRETE = re.compile(r"concrete|b[eé]ton|mortar|m[öo]rtel|grout|screed|cement|ready.?mix|\bL?C\d+/\d", re.I)
CREEP_INSTRUMENTS = {Instrument.Kind.GAUGE, Instrument.Kind.CLIMATE_SENSOR}


def switchable_tests() -> dict[str, str]:
    """Return the label of every test, by the key with which the lab switches it off."""
    return {CREEP: "Creep"} | {key: kind.label for key, kind in all_kinds().items()}


def offered_kinds(sample: Sample | None = None) -> dict[str, BreakingKind]:
    """Return the kinds of test that the lab does, and that make sense on this sample if one is given."""
    lab, may_be_fresh = Lab.get(), sample is None or is_concrete(sample)
    return {
        key: kind
        for key, kind in all_kinds().items()
        if lab.does(key) and (may_be_fresh or not FRESH_TEST.search(kind.label))
    }


def properties_off() -> list[str]:
    """Return the keys of the properties that come from tests which the lab does not do."""
    lab = Lab.get()
    return [one.key for key, kind in all_kinds().items() if not lab.does(key) for one in kind.yields]


def is_concrete(sample: Sample) -> bool:
    """Say whether it was once a fresh mix: by its mix design, its class, or its material's name or family."""
    material = sample.material
    return not material or bool(sample.strength_class or CONCRETE.search(f"{material} {material.family}"))


def offered_instruments() -> set[str]:
    used = {kind.instrument for kind in offered_kinds().values() if kind.instrument}
    return {*used, Instrument.Kind.OTHER, *(CREEP_INSTRUMENTS if Lab.get().does_creep else ())}
