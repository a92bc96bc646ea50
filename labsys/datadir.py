"""The folder that holds a lab's database and its secret."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.management.utils import get_random_secret_key
from platformdirs import user_data_path

DATABASE_NAME = "lab.sqlite3"


def lab_folder() -> Path:
    return Path(os.environ.get("LABSYS_DATA_DIR") or user_data_path("labsys")).expanduser().resolve()


def demo_folder() -> Path:
    return lab_folder() / "demo"


def is_demo() -> bool:
    return os.environ.get("LABSYS_DEMO") == "1"


def current_folder() -> Path:
    return demo_folder() if is_demo() else lab_folder()


def only_demo_exists() -> bool:
    return (demo_folder() / DATABASE_NAME).exists() and not (lab_folder() / DATABASE_NAME).exists()


def create() -> None:
    current_folder().mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def secret_key() -> str:
    path = current_folder() / "secret-key"
    if not path.exists():
        create()
        # A link appears whole or not at all, so processes that start together agree on one key.
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(get_random_secret_key())
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()
