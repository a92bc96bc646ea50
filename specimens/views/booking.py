"""Booking a whole delivery in one grid."""

import re

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from specimens.breaking.offers import offered_kinds
from specimens.forms.booking import MAX_ROWS, DeliveryForm, SampleRowForm
from specimens.models.presets import Preset
from specimens.models.projects import Project
from specimens.models.samples import Sample
from specimens.services import records, samples
from specimens.standards.strength_classes import USUAL_CLASSES
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Request, show

FIELD_OF = {"cast_at": "cast_on", "material": "product", "mix": "product", "name": "product"}


@idempotent
def book_samples(request: Request) -> HttpResponse:
    presets = Preset.objects.filter(kind__in=offered_kinds()).in_bulk()
    form = DeliveryForm(request.POST or None, user=request.user)
    rows = [SampleRowForm(request.POST, number, presets) for number in _row_numbers(request)]
    if form.is_valid():
        project = form.cleaned_data["project"]
        if not rows:
            form.add_error(None, "Fill in a row for each sample.")
        elif booked := _book_all(request, project, rows):
            names = ", ".join(f"{one} ({one.reference})" if one.reference else one.code for one in booked)
            messages.success(request, f"Booked {names}.")
            ids = ",".join(str(one.pk) for one in booked)
            return redirect(reverse("admin:sample_labels", query={"samples": ids}))
    chosen = _chosen_project(request, form)
    return show(
        request,
        "specimens/samples/booking.html",
        "Book samples",
        form=form,
        rows=rows or [SampleRowForm(None, "1", presets)],
        blank_row=SampleRowForm(None, "__row__", presets),
        is_refused=form.is_bound and bool(rows),
        has_presets=bool(presets),
        products=samples.product_names(chosen) if chosen else [],
        classes=USUAL_CLASSES,
        max_rows=MAX_ROWS,
    )


def _row_numbers(request: Request) -> list[str]:
    """The page marks the rows that somebody has typed in. The others are mere copies, and are not booked."""
    marked = (re.fullmatch(r"([0-9]{1,6})-typed", name) for name, value in request.POST.items() if value)
    numbers = sorted((found[1] for found in marked if found), key=int)
    if len(numbers) > MAX_ROWS:
        raise BadRequest(f"A booking has at most {MAX_ROWS} rows.")
    return numbers


def _chosen_project(request: Request, form: DeliveryForm) -> Project | None:
    """Return the form's project. A new form is offered the one in the address, or the only one there is."""
    if form.is_bound:
        return form.cleaned_data.get("project")
    asked = DeliveryForm(request.GET, user=request.user)
    first_two = list(asked.fields["project"].queryset[:2])  # type: ignore[attr-defined]
    only = first_two[0] if len(first_two) == 1 else None
    form.initial["project"] = asked.cleaned_data["project"] if asked.is_valid() else only
    return form.initial["project"]


@transaction.atomic
def _book_all(request: Request, project: Project, rows: list[SampleRowForm]) -> list[Sample]:
    """Book every row or none. Each valid row is tried, so that all errors and questions come at once."""
    records.lock(Project, project.pk)  # So that a ticket is noticed when two people book it at once.
    drafts = [(row, row.sample(project)) for row in rows if row.is_valid()]
    for at, (row, draft) in enumerate(drafts):
        is_repeated = any(samples.have_same_ticket(draft, above) for _, above in drafts[:at])
        repeat = f"Ticket {draft.reference} is also in a row above." * is_repeated
        row.accepts(repeat, *row.warnings(draft), row.new_product_warning(draft))
    booked = []
    for row, _ in drafts:
        with errors_on(row, FIELD_OF):
            sample = row.sample(project)  # Afresh, since a row above may have added its material.
            booked.append(
                samples.book(
                    user=request.user, sample=sample, plans=[row.plan()], curing=row.chosen_preset.curing
                )
            )
    is_refused = any(row.errors or row.question for row in rows)
    transaction.set_rollback(is_refused)
    return [] if is_refused else booked
