"""The `labsys` command."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper

from django.core.management import execute_from_command_line
from django.db import DatabaseError

from labsys import datadir

MAKE_A_LAB = {"up", "prepare", "migrate", "restore"}
ONLY_A_DEMO = (
    "There is only the demo, so nothing was imported. Make your own lab with `labsys up` or "
    "`labsys prepare`, or set LABSYS_DEMO=1 to import into the demo."
)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsys.settings")
    # A worker forked after a threaded fit hangs; more work is done by more processes.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Compiling SHAP's loops takes 5 s in each process, and saves a study less than 0.1 s.
    os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
    # By default, an eighth of a start goes into searching the libraries for garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # A quarter of a short command would go into that search at its end.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Into a file, Windows would write only its code page.
    choose_lab(sys.argv[1:])
    try:
        execute_from_command_line()
    except DatabaseError as error:
        if not os.environ.get("DATABASE_URL") and datadir.is_there(datadir.current_folder()):
            datadir.require_writable()
        cause = str(error).partition("\n")[0]
        sys.exit(f"The lab's database cannot be used: {cause}. `labsys up` makes a lab, or upgrades one.")


def choose_lab(arguments: list[str]) -> None:
    """The demo has a folder of its own. Other commands use it only while there is no real lab.

    An import does so only if it is told to, since its data would be lost among the demo's.
    """
    makes_a_lab = bool(MAKE_A_LAB.intersection(arguments[:1]))
    demo = "--demo" in arguments if makes_a_lab else datadir.only_demo_exists()
    if not os.environ.get("DATABASE_URL"):
        if demo and _is_import(arguments) and not datadir.is_demo():
            sys.exit(ONLY_A_DEMO)
        os.environ.setdefault("LABSYS_DEMO", str(int(demo)))
    if makes_a_lab:
        datadir.create()


def _is_import(arguments: list[str]) -> bool:
    return bool(arguments) and arguments[0].startswith("import_") and not {"-h", "--help"} & {*arguments}
