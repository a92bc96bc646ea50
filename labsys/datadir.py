"""The folder that holds a lab's database and its secret."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.management.utils import get_random_secret_key
from filelock import FileLock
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
    return is_there(demo_folder() / DATABASE_NAME) and not is_there(lab_folder() / DATABASE_NAME)


def is_there(path: Path) -> bool:
    """Unlike `Path.exists`, this does not fail in a folder that the user may not open."""
    return os.access(path, os.F_OK)


def create() -> None:
    with _stop_if_refused():
        current_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    require_writable()


def require_writable() -> None:
    """Stop with the reason, if a lab cannot be kept in its folder."""
    folder = current_folder()
    with _stop_if_refused():
        (trial := folder / f"trial-{os.getpid()}").touch()
        trial.unlink()
    # By their modes alone: closing a file would release the locks that SQLite holds on it.
    for file in folder.glob(f"{DATABASE_NAME}*"):
        if not os.access(file, os.R_OK | os.W_OK) and is_there(file):
            sys.exit(f"The lab's file {file} is read-only. Give this user the right to write it.")


@contextmanager
def _stop_if_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        sys.exit(
            f"The lab's folder {current_folder()} cannot be written: {error.strerror}. "
            "Give this user the right to write there, or set LABSYS_DATA_DIR to another folder."
        )


@cache
def secret_key() -> str:
    path = current_folder() / "secret-key"
    if not path.exists():
        create()
        with FileLock(path.with_suffix(".lock")):  # Processes that start together must agree on one key.
            if not path.exists():
                with NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
                    draft.write(get_random_secret_key())
                Path(draft.name).replace(path)
    return path.read_text()
