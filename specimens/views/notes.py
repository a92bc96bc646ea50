"""Notes and photos, on the page of any specimen."""

from functools import partial

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from specimens.access import visible, visible_or_404
from specimens.models.files import PHOTO_TYPES
from specimens.models.notes import Note
from specimens.models.specimens import Specimen
from specimens.services import notes
from specimens.web.downloads import download
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Context, Request, show_form
from specimens.web.reasons import ask_reason


class NoteForm(forms.Form):
    text = forms.CharField(
        label="Note",
        required=False,
        widget=forms.Textarea({"rows": 2, "cols": 50}),
    )
    photo = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": ",".join(sorted(set(PHOTO_TYPES.values())))}),
        help_text=f"Up to {notes.MAX_PHOTO_MB} MB.",
    )
    shared = forms.BooleanField(
        label="Share with the client", required=False, help_text="Otherwise only staff see it."
    )


def specimen_notes(request: Request, specimen: Specimen) -> Context:
    shown = list(
        visible(request.user, Note).filter(specimen=specimen, withdrawn=False).select_related("entered_by")
    )
    if not (shown or request.user.is_technician):
        return None
    return {"specimen": specimen, "notes": shown, "form": NoteForm()}


@idempotent
def add_note(request: Request, pk: int) -> HttpResponse:
    specimen = visible_or_404(request.user, Specimen, pk)
    form = NoteForm(request.POST, request.FILES) if request.method == "POST" else NoteForm()
    if form.is_valid():
        with errors_on(form):
            notes.add(user=request.user, specimen=specimen, **form.cleaned_data)
            return redirect(f"{specimen.get_absolute_url()}#specimen_notes")
    return show_form(request, f"Note on {specimen}", form, specimen, verb="Add")


def share_note(request: Request, pk: int) -> HttpResponse:
    note = visible_or_404(request.user, Note, pk)
    notes.share(user=request.user, note=note, shared=request.POST.get("shared") == "yes")
    return redirect(f"{note.get_absolute_url()}#specimen_notes")


def withdraw_note(request: Request, pk: int) -> HttpResponse:
    note = visible_or_404(request.user, Note, pk)
    return ask_reason(
        request,
        partial(notes.withdraw, note=note),
        title="Withdraw a note",
        intro=note.text,
        done="The note is withdrawn. It stays in the history.",
        back=note.specimen,
    )


def note_photo(request: Request, pk: int) -> HttpResponseBase:
    note = get_object_or_404(visible(request.user, Note), pk=pk, withdrawn=False)
    return download(note.photo, inline=True)
