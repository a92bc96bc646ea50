from django.core.management.base import CommandError

from specimens.models.people import User
from specimens.models.text_keys import matching


def user_named(username: str) -> User:
    try:
        return User.objects.get(matching("username", username), is_active=True)
    except User.DoesNotExist:
        raise CommandError(f"There is no active user named “{username}”.") from None
