from typing import Any

from django import forms

from specimens.breaking.conformity import Period
from specimens.form_fields import DayField
from specimens.standards.conformity import RULES


class ConformityForm(forms.Form):
    """The rule and the period. It checks the project's page, the API's query and a report's subject alike."""

    rule = forms.ChoiceField(choices={key: rule.label for key, rule in RULES.items()})
    since = DayField(label="Sampled from", required=False)
    until = DayField(label="to", required=False)

    @property
    def period(self) -> Period:
        return Period(self.cleaned_data["since"], self.cleaned_data["until"])

    def clean(self) -> dict[str, Any] | None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", "The period ends before it begins.")
        return super().clean()
