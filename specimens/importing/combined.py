"""An import of several kinds of record from one file, such as specimens, their readings and notes."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from specimens.importing.findings import NEW, RowFindings
from specimens.importing.importer import Created, Importer
from specimens.importing.source import Source


class Part(NamedTuple):
    label: str
    importer: Importer
    chunk: Any


class CombinedImporter(Importer):
    """Stores the importers' chunks one importer after the other, and counts what is new for each label."""

    def __init__(self, source: Source, importers: Iterable[tuple[str, Importer]]) -> None:
        super().__init__(source)
        self.chunks: list[Part] = []
        for label, importer in importers:
            if isinstance(importer, CombinedImporter):
                self.chunks += importer.chunks
            else:
                self.chunks += [Part(label, importer, chunk) for chunk in importer.chunks]

    def check(self, chunk: Part, findings: RowFindings) -> None:
        before = findings.counts[NEW]
        chunk.importer.check(chunk.chunk, findings)
        findings.new_by_label += Counter({chunk.label: findings.counts[NEW] - before})

    def store(self, chunk: Part) -> Created:
        return chunk.importer.store(chunk.chunk)
