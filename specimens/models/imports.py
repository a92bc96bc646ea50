"""Imported files, the rows that each one created, and saved column mappings."""

from django.db import models
from django.utils import timezone

from specimens.access import Access, Role
from specimens.addresses import page_of
from specimens.models.base import Record
from specimens.models.files import StoredFile
from specimens.models.people import User
from specimens.models.specimens import Specimen
from specimens.models.text_keys import TextKey, UniqueText

VOID_REASON = "Import voided: "
"""Begins the reason of all that a void takes back. Unlike what is voided by itself, that may come again."""


class Contents(models.TextChoices):
    """The kinds of import. Each has a module in `importing.kinds`, a sample file and a command."""

    SPECIMENS = "specimens"
    READINGS = "readings", "Creep readings"
    CLIMATE = "climate"
    MIXES = "mixes", "Mix designs"
    RESULTS = "results", "Test results"
    HISTORY = "history", "Past results with their mixes"


class Import(Record):
    access = Access(None, read=Role.TECHNICIAN, owner="uploaded_by", reaches="specimens__project")
    derived = ("file", "is_large", "state", "preview", "stored_count", "links_owed")

    class State(models.TextChoices):
        READING = "reading", "Being read"
        ASKING = "asking", "Has a question"
        REFUSED = "refused", "Has faults"
        READY = "ready", "Ready to confirm"
        STORING = "storing", "Being stored"
        STOPPED = "stopped", "Stopped part way"
        DONE = "done", "Imported"
        VOIDING = "voiding", "Being voided"
        VOID = "void"

    WORKING = (State.READING, State.STORING, State.VOIDING)
    DRAFT = (State.READING, State.ASKING, State.REFUSED, State.READY)
    VOIDABLE = (State.STORING, State.STOPPED, State.DONE)
    VOIDED = (State.VOIDING, State.VOID)

    name = models.CharField("file name", max_length=255)
    kind = models.CharField("contents", max_length=20, choices=Contents)
    answers = models.JSONField("how to read it", default=list, blank=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    uploaded_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True, blank=True)
    voided_at = models.DateTimeField(null=True, blank=True)
    void_reason = models.CharField("why it was voided", max_length=400, blank=True)

    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, editable=False, related_name="+")
    is_large = models.BooleanField(default=False, help_text="Its work goes to the long queue.")
    state = models.CharField(max_length=10, choices=State, default=State.READING, db_index=True)
    preview = models.JSONField(default=dict, blank=True)
    stored_count = models.PositiveIntegerField(default=0)
    links_owed = models.BooleanField(
        default=False,
        db_default=False,
        help_text="The rows that it found there already are not recorded yet.",
    )
    specimens = models.ManyToManyField(Specimen, related_name="imports", blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Import of {self.name}"

    def get_absolute_url(self) -> str:
        return page_of("admin:import_page", self.pk)

    @property
    def tone(self) -> str:
        tones = {"asking": "warn", "refused": "bad", "stopped": "bad", "done": "good"}
        return "wait" if self.state in self.WORKING else tones.get(self.state, "info")


class ImportedRun(models.Model):
    """A range of consecutive ids of an import's rows. A million readings need about 200 of these."""

    class Role(models.TextChoices):
        MADE = "made"
        FOUND = "found"  # The file holds them too, but an earlier import made them.
        CHANGED = "changed"  # The ids are those of the states that it added to the model's history.

    source = models.ForeignKey(Import, models.PROTECT, related_name="runs")
    model = models.CharField(max_length=50, help_text="Such as specimens.reading.")
    role = models.CharField(max_length=10, choices=Role, db_default=Role.MADE)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["model", "last_id"])]


class Mapping(Record):
    """Saved answers on how to read a file, for later files of the same layout."""

    access = Access(None, read=Role.TECHNICIAN, owner="owner")

    name = models.CharField(max_length=100)
    kind = models.CharField("contents", max_length=20, choices=Contents)
    answers = models.JSONField("how to read it", default=list, blank=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")

    name_key = TextKey()

    class Meta:
        ordering = ["name_key"]
        verbose_name = "import mapping"
        constraints = [UniqueText("name", "owner", "kind", name="mapping_name_once")]

    def __str__(self) -> str:
        return f"{self.name} ({self.get_kind_display().lower()})"
