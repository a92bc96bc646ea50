"""The audit trail, of the whole lab and of one specimen."""

from datetime import date, datetime, time
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.text import capfirst

from specimens.access import visible_or_404
from specimens.form_fields import DayField
from specimens.models.people import User
from specimens.models.specimens import Specimen
from specimens.services import audit
from specimens.web.pages import Request, show

PER_PAGE = 50


class AuditFilter(forms.Form):
    person = forms.ModelChoiceField(User.objects.all(), empty_label="Anyone", required=False)
    kind = forms.ChoiceField(required=False)
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)
    page = forms.IntegerField(min_value=1, max_value=10**6, required=False)

    def __init__(self, request: Request, trail: audit.AuditTrail) -> None:
        super().__init__(request.GET)
        self.trail = trail
        kind: Any = self.fields["kind"]
        kind.choices = [("", "Anything"), *((one.name, capfirst(one.label)) for one in trail)]
        if not request.user.is_manager:
            del self.fields["person"]

    def visible_fields(self) -> list[forms.BoundField]:
        """Leave out the page number, so that a new filter starts at the first page."""
        return [field for field in super().visible_fields() if field.name != "page"]

    def filtered(self) -> audit.AuditTrail:
        if not self.is_valid():
            return {}
        data, trail = self.cleaned_data, {}
        for kind, rows in self.trail.items():
            conditions = {
                kind.who: data.get("person"),
                f"{kind.when}__gte": _at(data["since"], time.min),
                f"{kind.when}__lte": _at(data["until"], time.max),
            }
            if data["kind"] in ("", kind.name):
                trail[kind] = rows.filter(**{name: value for name, value in conditions.items() if value})
        return trail


def lab_audit(request: Request) -> HttpResponse:
    return _show(request, "Audit", audit.of_lab())


def specimen_audit(request: Request, pk: int) -> HttpResponse:
    specimen = visible_or_404(request.user, Specimen, pk)
    trail = audit.of_specimen(request.user, specimen)
    return _show(request, f"Audit of {specimen}", trail, specimen=specimen)


def _show(request: Request, title: str, trail: audit.AuditTrail, **context: Any) -> HttpResponse:
    """Render one page of the trail. Pages are not counted, since that would scan the whole history."""
    form = AuditFilter(request, trail)
    trail = form.filtered()
    number = form.cleaned_data.get("page") or 1
    changes = audit.changes(request.user, trail, (number - 1) * PER_PAGE, number * PER_PAGE + 1)
    context |= {"changes": changes[:PER_PAGE], "has_older": len(changes) > PER_PAGE, "number": number}
    return show(request, "specimens/audit.html", title, form=form, **context)


def _at(day: date | None, clock: time) -> datetime | None:
    return timezone.make_aware(datetime.combine(day, clock)) if day else None
