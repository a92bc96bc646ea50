from django.core.management.base import BaseCommand, CommandError

from specimens.models.people import User
from specimens.models.text_keys import matching


class LabCommand(BaseCommand):
    """A command without Django's system checks, which would load every view before it starts."""

    requires_system_checks: list[str] = []


def user_named(username: str) -> User:
    try:
        return User.objects.get(matching("username", username), is_active=True)
    except User.DoesNotExist:
        raise CommandError(f"There is no active user named “{username}”.") from None
