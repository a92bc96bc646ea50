import ctypes
import gc
import os
import platform

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.proxy_headers import proxy_headers_middleware

from labsys.chunked import with_content_length

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8

if platform.libc_ver()[0] == "glibc":
    # By default each thread has a heap of its own, and each heap keeps what its largest request took.
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**17)

gc.set_threshold(0)  # No collection until all is loaded.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsys.settings")
application = with_content_length(get_wsgi_application())
if settings.PROXY_COUNT:
    # The visitor's address is the one that the outermost proxy added. Those before it can be made up.
    application = proxy_headers_middleware(
        application, "*", settings.PROXY_COUNT, {"x-forwarded-for"}, clear_untrusted=False
    )

# With every page loaded and set aside, the collector looks only at what requests leave, and so does it often.
reverse("admin:index")
gc.freeze()
gc.collect()
gc.set_threshold(700)
