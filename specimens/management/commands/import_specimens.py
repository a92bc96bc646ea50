from specimens.management.import_command import ImportCommand


class Command(ImportCommand):
    help = "Load specimens from a file, if all of it is valid."
    kind = "specimens"
