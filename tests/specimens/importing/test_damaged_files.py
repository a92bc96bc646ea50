import json
import random

import pytest

from specimens.importing.preview import Preview
from specimens.models.climate import Room
from specimens.services import records
from specimens.views.imports import SAMPLES
from tests.specimens.importing.bringing import answers, imported
from tests.specimens.tables.test_reader import SPLINTERS

ROUNDS = 25
CELLS = [*SPLINTERS, b"", b"-1", b"0", b"x" * 600, b"9999-12-31 23:59", b"0001-01-01", b"2025-03-17", b"50%"]


def damaged(chance, sample):
    rows = [line.split(b",") for line in sample.splitlines()[: chance.randint(2, 6)]]
    for _ in range(chance.randint(1, 3)):
        row, other = chance.choice(rows), chance.choice(rows)
        row[chance.randrange(len(row))] = chance.choice([chance.choice(CELLS), chance.choice(other)])
    return b"\n".join(map(b",".join, rows))


@pytest.mark.parametrize("kind", ["mixes", "specimens", "readings", "results", "climate"])
def test_a_damaged_file_ends_in_a_preview_and_never_in_a_crash(manager, project, kind):
    records.save(user=manager, record=Room(name="Cellar"))
    for needed in {
        "specimens": ["mixes"],
        "readings": ["mixes", "specimens"],
        "results": ["mixes", "specimens"],
    }.get(kind, []):
        imported(manager, needed, (SAMPLES / f"{needed}.csv").read_bytes(), project="P1")
    chance, sample, states = random.Random(0), (SAMPLES / f"{kind}.csv").read_bytes(), set()
    for _ in range(ROUNDS):
        preview = Preview(manager, kind, damaged(chance, sample), answers(project="P1"))
        preview.check(lambda share, message: None)
        assert "\\u0000" not in json.dumps(preview.as_json(), allow_nan=False)
        states.add(preview.state)
    assert "refused" in states
