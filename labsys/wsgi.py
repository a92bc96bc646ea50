import ctypes
import gc
import os
import platform
from threading import Thread

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from labsys.chart_library import bundle

if platform.libc_ver()[0] == "glibc":
    # M_ARENA_MAX: by default each thread has a heap of its own, and each heap keeps its largest request.
    ctypes.CDLL(None).mallopt(-8, 1)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsys.settings")
application = get_wsgi_application()

# With every page loaded and set aside, the collector looks only at what requests leave, and so does it often.
reverse("admin:index")
gc.freeze()
gc.collect()

# Ready before the first chart is asked for.
Thread(target=bundle, daemon=True).start()
