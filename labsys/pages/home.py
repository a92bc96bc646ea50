from django.http import HttpResponse
from django.shortcuts import redirect

from specimens.web.pages import Request


def home(request: Request) -> HttpResponse:
    return redirect("admin:specimens_specimen_changelist")
