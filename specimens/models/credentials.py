"""What people sign in with, beside a password. None of it has an `access`, so no list or export shows it."""

from django.db import models
from django.utils import timezone

from specimens.models.people import User


class PasswordLink(models.Model):
    """A link by which someone chooses a password. Only the digest of its key is stored.

    Django's signed links would need the web server's secret on every worker, and cannot be withdrawn.
    """

    person = models.ForeignKey(User, models.CASCADE, related_name="password_links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    is_invitation = models.BooleanField(help_text="An administrator made it.")


class ResetRequest(models.Model):
    """An address that was typed on the page for a forgotten password, whether or not anybody has it."""

    address = models.EmailField()
    ip_address = models.CharField(max_length=64)
    asked_at = models.DateTimeField(default=timezone.now)
    is_answered = models.BooleanField(default=False)


class SecondFactor(models.Model):
    """A person's authenticator app (RFC 6238), and the codes that stand in for it."""

    person = models.OneToOneField(User, models.CASCADE, related_name="second_factor")
    secret = models.CharField(max_length=64)
    last_step = models.BigIntegerField(help_text="The time step of the last code, so that each works once.")
    recovery_digests = models.JSONField(default=list)


class ProviderAccount(models.Model):
    """Who a person is at the OpenID provider. Unlike an e-mail address, a subject never changes hands."""

    person = models.ForeignKey(User, models.CASCADE, related_name="provider_accounts", db_index=False)
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_person_for_a_subject"),
            models.UniqueConstraint(fields=["person", "issuer"], name="one_subject_for_a_person"),
        ]
