"""Pages and panels inside the admin, one module for each subject."""

from specimens.discovery import import_modules_of

import_modules_of(__name__)
