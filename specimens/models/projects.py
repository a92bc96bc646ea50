import re

from django.core.exceptions import ValidationError
from django.core.validators import EmailValidator, MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from specimens.access import Access, Role
from specimens.addresses import page_of
from specimens.models.base import Record, Size
from specimens.models.people import User
from specimens.models.text_keys import TextKey, UniqueText
from specimens.standards.findley import MAX_YEARS

CREEP = "creep"


class Lab(Record):
    """The one row that describes the lab itself."""

    class Required(models.TextChoices):
        NOBODY = "", "Nobody: each person chooses"
        STAFF = "staff", "Staff"
        EVERYONE = "everyone", "Staff and clients"

    access = Access(None, read=Role.ADMINISTRATOR, write=Role.ADMINISTRATOR)

    name = models.CharField(max_length=200, blank=True, help_text="As printed on reports.")
    address = models.TextField(blank=True, max_length=1000)
    email = models.EmailField(
        "e-mail", blank=True, help_text="Printed on reports. Replies to their mails go here."
    )
    accreditation = models.CharField(
        max_length=200,
        blank=True,
        help_text="The body and your number, as every report prints them. labsys itself claims none.",
    )
    report_text = models.TextField(
        "standing text", blank=True, max_length=1000, help_text="Printed on every report, under the approval."
    )
    logo = models.ForeignKey("StoredFile", models.PROTECT, null=True, editable=False, related_name="+")
    one_person = models.BooleanField(
        "one-person lab", default=False, help_text="Lets the author of a report approve it."
    )
    second_factor = models.CharField(
        "second factor required of",
        max_length=10,
        choices=Required,
        blank=True,
        default=Required.NOBODY,
        help_text="Whoever has none sets one up at their next page, with an app on their phone.",
    )
    tests_off = models.JSONField(
        "tests that this lab does not do",
        default=list,
        blank=True,
        help_text="Their menus and fields go. What is stored stays, and can be read as before.",
    )
    is_demo = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "lab details"

    def __str__(self) -> str:
        return self.name or "This lab"

    @classmethod
    def get(cls) -> "Lab":
        return cls.objects.get_or_create(pk=1)[0]

    def does(self, test: str) -> bool:
        """`test` is `CREEP`, or the key of a kind of test."""
        return test not in self.tests_off

    @property
    def does_creep(self) -> bool:
        return self.does(CREEP)


class Project(Record):
    access = Access("id", write=Role.MANAGER)

    code = models.CharField(
        max_length=20,
        unique=True,
        validators=[RegexValidator(r"^[\w.-]+\Z", "Use letters, digits, points and hyphens.")],
        help_text="Short: the codes of new specimens start with it.",
    )
    name = models.CharField(max_length=200)
    client = models.CharField(max_length=200, blank=True)
    client_address = models.TextField(blank=True, max_length=1000)
    contacts = models.TextField(
        blank=True,
        max_length=2000,
        help_text="E-mail addresses, one on each line. Each gets every report that is approved.",
    )
    members = models.ManyToManyField(
        User,
        related_name="projects",
        blank=True,
        help_text="Technicians and clients see only the projects that they are members of.",
    )
    deformation_limit_pct = Size(
        "deformation limit (% of thickness)",
        null=True,
        blank=True,
        help_text="Readings and forecasts beyond it are flagged.",
    )
    design_life_years = models.PositiveSmallIntegerField(
        "design life (years)",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_YEARS)],
        help_text="Creep must stay within the limit this long, and a test can stop once it shows that. "
        "If empty, each set is judged only as far as its figure is valid.",
    )
    learn_from = models.BooleanField(
        "models may learn from it", default=True, help_text="Untick if the client has not agreed to that."
    )
    provisional_results = models.BooleanField(
        "clients see provisional results",
        default=False,
        help_text="Readings, results and forecasts as soon as they are entered, each marked as provisional. "
        "Otherwise clients see only progress and approved reports.",
    )

    code_key = TextKey()
    name_key = TextKey()
    client_key = TextKey()

    class Meta:
        ordering = ["code_key"]
        constraints = [UniqueText("code", name="project_code_once")]

    def __str__(self) -> str:
        return self.name if self.name == self.code else f"{self.code} {self.name}"

    def get_absolute_url(self) -> str:
        return page_of("admin:project_page", self.pk)

    @property
    def contact_list(self) -> list[str]:
        """Each address once, however it is capitalised."""
        return list({one.lower(): one for one in re.findall(r"[^\s,;]+", self.contacts)}.values())

    def clean(self) -> None:
        for address in self.contact_list:
            try:
                EmailValidator()(address if len(address) <= 254 else "")
            except ValidationError:
                message = f"“{address}” is no e-mail address. Give addresses alone, without names."
                raise ValidationError({"contacts": message}) from None
        if isinstance(self.deformation_limit_pct, int | float) and self.deformation_limit_pct > 100:
            message = "No specimen is compressed by more than 100 % of its thickness."
            raise ValidationError({"deformation_limit_pct": message})

    def affected_specimens(self) -> Q:
        return Q(project=self)
