import hashlib
from functools import cached_property
from typing import Any, ClassVar

from django.apps import apps
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from specimens.access import Access, Role
from specimens.models.text_keys import TextKey, UniqueText

RANK = {role: rank for rank, role in enumerate(Role.values)}


class UserManager(BaseUserManager["User"]):
    def create_user(self, username: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(username=username, **fields)
        user.set_password(password)
        user.save()
        return user

    @transaction.atomic
    def create_superuser(self, username: str, password: str | None = None, **fields: Any) -> "User":
        """Django's command createsuperuser calls this."""
        self.model(username=username).validate_constraints()
        user = self.create_user(username, password, role=Role.ADMINISTRATOR, **fields)
        apps.get_model("specimens", "AccessChange").objects.create(
            person=user, label="role", new=Role.ADMINISTRATOR.label, reason="By the command createsuperuser"
        )
        return user


class User(AbstractBaseUser):
    """People who leave are deactivated, never deleted, so that their entries keep their name."""

    access = Access(None, read=Role.MANAGER, write=Role.ADMINISTRATOR)

    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField("full name", max_length=150, blank=True, help_text="As printed on reports.")
    title = models.CharField(
        "job title", max_length=100, blank=True, help_text="Printed on the reports that they approve."
    )
    email = models.EmailField("e-mail", blank=True)
    role = models.CharField(max_length=20, choices=Role, default=Role.TECHNICIAN)
    is_active = models.BooleanField("may sign in", default=True, help_text="Untick when someone leaves.")
    session_version = models.PositiveIntegerField(default=0, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"
    REQUIRED_FIELDS = ["email"]
    # The admin is everyone's site; roles, not Django's permissions, decide what each person may do.
    is_staff = True

    username_key = TextKey()
    name_key = TextKey()
    email_key = TextKey()

    class Meta:
        ordering = ["username_key"]
        constraints = [UniqueText("username", name="username_once")]
        verbose_name = "person"
        verbose_name_plural = "people"

    def __str__(self) -> str:
        return self.name or self.username

    def get_session_auth_hash(self) -> str:
        """Django ends a session when this changes: with the password, and here with `session_version` too."""
        of_password = super().get_session_auth_hash()
        if not self.session_version:
            return of_password
        return salted_hmac(str(self.session_version), of_password, algorithm="sha256").hexdigest()

    def is_at_least(self, role: Role) -> bool:
        return self.is_active and RANK[self.role] >= RANK[role]

    @property
    def is_technician(self) -> bool:
        return self.is_at_least(Role.TECHNICIAN)

    @property
    def is_manager(self) -> bool:
        return self.is_at_least(Role.MANAGER)

    @cached_property
    def project_ids(self) -> list[int]:
        return list(self.projects.order_by().values_list("pk", flat=True))


class Token(models.Model):
    """An API token. Only its digest is stored, so a backup holds no usable key."""

    access = Access(None, read=Role.ADMINISTRATOR, write=Role.ADMINISTRATOR)

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100, blank=True, help_text="What uses it, such as a logger.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name or f"Token {self.pk}"

    @staticmethod
    def digest_of(key: str) -> str:
        return hashlib.sha256(key.encode()).hexdigest()
