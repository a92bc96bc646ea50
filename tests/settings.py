import atexit
import gc
import os
import shutil
import sys
import tempfile

# Set first, so that no test can touch a real lab.
os.environ["LABSYS_DATA_DIR"] = tempfile.mkdtemp(prefix="labsys-test-")
os.environ["LABSYS_TIME_ZONE"] = "Europe/Berlin"
os.environ.pop("REDIS_URL", None)
# As the command does, before numpy is loaded.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
# Without cached bytecode, each of the hundreds of commands that the tests start compiles its libraries again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(50_000)  # The default spends much of the run searching the libraries for garbage.
atexit.register(shutil.rmtree, os.environ["LABSYS_DATA_DIR"], ignore_errors=True)

from labsys.settings import *  # noqa: E402, F403
from labsys.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
NIGHTLY_BACKUP = False  # A backup cannot be made inside a test's transaction.
WHITENOISE_AUTOREFRESH = True
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads have real connections to race on.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3", "MIGRATE": False}
    # Each test runs in savepoints, whose journals would be temporary files.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY"
    DATABASES["default"]["OPTIONS"]["init_command"] = pragmas
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 1000
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_labsys_{os.getpid()}", "MIGRATE": False}
