"""Serving Vega and Vega-Lite from the installed package, so that charts need no internet."""

import subprocess
import sys
from functools import cache
from importlib.metadata import version
from threading import Lock

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag

BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"

_bundling = Lock()  # Otherwise each request that comes before the first has ended would start a process.


@cache
def bundle() -> bytes:
    # In a process of its own: bundling loads a JavaScript engine of 150 MB.
    return subprocess.run([sys.executable, "-c", BUNDLE], check=True, capture_output=True).stdout


@cache_control(public=True, max_age=86400)
@etag(lambda request: version("vl-convert-python"))
def chart_library(request: HttpRequest) -> HttpResponse:
    with _bundling:
        return HttpResponse(bundle(), content_type="text/javascript; charset=utf-8")
