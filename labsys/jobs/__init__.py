"""Which background jobs exist, and when they are owed. The web process loads these too."""

from specimens.discovery import import_modules_of

import_modules_of(__name__)
