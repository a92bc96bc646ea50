from specimens.management.import_command import ImportCommand


class Command(ImportCommand):
    help = "Load a room's climate from a file, if all of it is valid."
    kind = "climate"
