"""Test reports. The content is frozen when a report is drawn up, and the PDF when it is approved."""

from collections.abc import Iterable

from django.db import models
from django.db.models import Q

from predictions.models.versions import ModelVersion
from specimens.access import Access
from specimens.addresses import page_of
from specimens.models.base import Record
from specimens.models.files import StoredFile
from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import TextKey

ISSUED = Q(state__in=["approved", "superseded"])


class Report(Record):
    """One revision. All revisions of a report share its number."""

    access = Access("project", released=ISSUED)
    derived = ("content", "file")

    class State(models.TextChoices):
        DRAFT = "draft"
        SUBMITTED = "submitted", "Awaiting approval"
        APPROVED = "approved"
        REJECTED = "rejected"
        SUPERSEDED = "superseded"

    project = models.ForeignKey(Project, models.PROTECT, related_name="reports")
    kind = models.SlugField(max_length=30, default="test", editable=False, db_index=False)
    """A key of `labsys.reports.kinds.KINDS`."""
    subject = models.JSONField(default=dict, blank=True, editable=False)
    """What a report that covers no sets is about, such as a material, or a rule and a period."""
    sample = models.ForeignKey(Sample, models.PROTECT, null=True, editable=False, related_name="certificates")
    """That of a certificate."""
    interim = models.BooleanField(default=False, editable=False)
    number = models.CharField(max_length=20, editable=False)
    revision = models.PositiveSmallIntegerField(default=1, editable=False)
    replaces = models.OneToOneField(
        "self", models.PROTECT, null=True, editable=False, related_name="replaced_by"
    )
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="merged", verbose_name="merged into"
    )
    """The revision of another report that took in all of this one's sets, and so superseded it."""
    correction = models.TextField(
        "reason for the revision", blank=True, max_length=2000, help_text="Printed on the first page."
    )
    title = models.CharField(max_length=200, blank=True, help_text="If empty, what was tested is named.")
    deviations = models.TextField(
        "further deviations from the method",
        blank=True,
        max_length=5000,
        help_text="One on each line. Those that the records show are listed without your typing them.",
    )
    with_opinion = models.BooleanField("include the ML forecast, marked as an opinion", default=True)
    with_allowable_stress = models.BooleanField(
        "include each product's allowable stress",
        default=False,
        help_text="For the project's limit and design life, from the sets that this report covers.",
    )
    compared_with = models.ForeignKey(
        Material,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="compare the other products with",
        help_text="At the project's design life. The report must cover sets of both.",
    )

    state = models.CharField("status", max_length=12, choices=State, default=State.DRAFT, editable=False)
    author = models.ForeignKey(User, models.PROTECT, editable=False, related_name="+")
    drawn_up_at = models.DateTimeField(editable=False)
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, editable=False, related_name="+")
    submitted_at = models.DateTimeField(null=True, editable=False)
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, editable=False, related_name="+")
    approved_at = models.DateTimeField(null=True, editable=False)
    approver_title = models.CharField("approver's title", max_length=100, blank=True, editable=False)
    rejection = models.TextField("reason for the rejection", blank=True, max_length=2000, editable=False)

    simulated = models.BooleanField("has simulated data", default=False, editable=False)
    content = models.JSONField(default=dict, blank=True, editable=False)
    """The report's text and tables, as `labsys.reports.content` builds them."""
    file = models.OneToOneField(StoredFile, models.PROTECT, null=True, editable=False, related_name="+")
    """The PDF, which is marked as a draft until approval. It is None until a worker has made it."""

    sets: "models.ManyToManyField[SpecimenSet, Basis]" = models.ManyToManyField(
        SpecimenSet, through="Basis", related_name="reports"
    )

    title_key = TextKey()

    class Meta:
        ordering = ["-pk"]
        # An index of all states would lead SQLite through every approved report.
        indexes = [
            models.Index(fields=["id"], condition=Q(state="submitted"), name="submitted_reports"),
            models.Index(fields=["sample", "state"], condition=Q(interim=True), name="interim_reports"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["number", "revision"], name="report_number_once"),
            models.UniqueConstraint(
                fields=["sample"], condition=Q(approved_at=None), name="one_certificate_under_way"
            ),
            models.CheckConstraint(
                condition=ISSUED & Q(approved_by__isnull=False, approved_at__isnull=False)
                | ~ISSUED & Q(approved_by=None, approved_at=None),
                name="issued_report_has_approver",
            ),
        ]

    def __str__(self) -> str:
        return self.number if self.revision == 1 else f"{self.number}, revision {self.revision}"

    def get_absolute_url(self) -> str:
        return page_of("admin:report_page", self.pk)

    @property
    def is_issued(self) -> bool:
        return self.approved_at is not None

    def overlapping(self, sets: Iterable[SpecimenSet] | None = None) -> "list[Report]":
        """Return the approved reports with another number that cover these sets, by default its own."""
        shared = Basis.objects.filter(set__in=self.sets.all() if sets is None else sets)
        in_force = Report.objects.filter(state=self.State.APPROVED, pk__in=shared.values("report"))
        return list(in_force.exclude(number=self.number).defer("content").order_by("number"))

    @property
    def tone(self) -> str:
        """The colour of the badge that shows its status."""
        return {"submitted": "wait", "approved": "good", "rejected": "bad", "superseded": "warn"}.get(
            self.state, "info"
        )


class Basis(models.Model):
    """A reference from a report to a record that it depends on, which protects that record from deletion."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="bases")
    set = models.ForeignKey(SpecimenSet, models.PROTECT, null=True, related_name="report_bases")
    specimen = models.ForeignKey(Specimen, models.PROTECT, null=True, related_name="report_bases")
    instrument = models.ForeignKey(Instrument, models.PROTECT, null=True, related_name="report_bases")
    model = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="report_bases")

    class Meta:
        verbose_name = "report"  # As a refused deletion names it.
