from specimens.management.import_command import ImportCommand


class Command(ImportCommand):
    help = "Load past results with their mixes from one sheet, if all of it is valid."
    kind = "history"
