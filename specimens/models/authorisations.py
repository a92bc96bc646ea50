"""Who may test by a method, or approve its reports, and until when."""

from datetime import date

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from specimens.access import Access, Role
from specimens.models.base import Record
from specimens.models.creep_methods import CreepMethod
from specimens.models.people import User
from specimens.models.properties import BreakingMethod

Method = BreakingMethod | CreepMethod


class Authorisation(Record):
    """A method that has any of these is closed to everyone else. `services.authorisations` decides."""

    access = Access(None, read=Role.TECHNICIAN, write=Role.MANAGER)

    person = models.ForeignKey(User, models.PROTECT, related_name="authorisations")
    test_method = models.ForeignKey(
        BreakingMethod, models.PROTECT, null=True, blank=True, related_name="authorisations"
    )
    creep_method = models.ForeignKey(
        CreepMethod, models.PROTECT, null=True, blank=True, related_name="authorisations"
    )
    may_test = models.BooleanField(default=True, help_text="Enter and correct results or readings.")
    may_approve = models.BooleanField(default=False, help_text="Approve reports. For managers only.")
    valid_from = models.DateField(default=timezone.localdate)
    valid_until = models.DateField(null=True, blank=True, help_text="The last day. Empty for no end.")
    basis = models.CharField(max_length=200, blank=True, help_text="Such as a course, or a witnessed test.")

    class Meta:
        ordering = ["person__username_key", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(test_method=None) ^ Q(creep_method=None),
                name="authorisation_has_one_method",
                violation_error_message="Choose either a test method or a creep method.",
            )
        ]

    def __str__(self) -> str:
        return f"Authorisation of {self.person} for {self.method}"

    @property
    def method(self) -> Method | None:
        return self.test_method or self.creep_method

    def is_valid_on(self, day: date) -> bool:
        return self.valid_from <= day <= (self.valid_until or day)

    def clean(self) -> None:
        if not (self.may_test or self.may_approve):
            raise ValidationError({"may_test": "Tick at least one. To end it, give its last day."})
        if self.valid_from and self.valid_until and self.valid_until < self.valid_from:
            raise ValidationError({"valid_until": "This is before its first day."})
        if self.pk or not self.person_id:
            return  # One whose person has since left, or changed role, can still be ended.
        if not self.person.is_technician:
            raise ValidationError({"person": "Only staff who may sign in can be authorised."})
        if self.may_approve and not self.person.is_manager:
            raise ValidationError({"may_approve": "Only a manager approves reports."})
