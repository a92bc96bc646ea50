"""Tells an export from any other table by its headings."""

from specimens.importing.exported import climate, mixes, results, specimens
from specimens.importing.importer import Importer
from specimens.models.climate import Room
from specimens.services.as_entered import HEADING
from specimens.tables.table import Table


def importer_of_export(kind: str, table: Table) -> type[Importer] | None:
    """Return the importer for this table if its headings show that it is an export."""
    headers = {column.header for column in table.columns}
    if kind == "specimens" and headers & specimens.TELLING_HEADINGS:
        return specimens.ExportedSpecimenImporter
    if kind == "results" and HEADING in headers:
        return results.ExportedResultImporter
    if kind == "mixes" and HEADING in headers:
        return mixes.ExportedMixImporter
    if kind == "climate" and headers == climate.HEADINGS and not Room.objects.exists():
        return climate.FirstRoomImporter
    return None
