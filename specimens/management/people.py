from django.core.management.base import CommandError

from specimens.models.people import User


def user_named(username: str) -> User:
    try:
        return User.objects.get(username=username, is_active=True)
    except User.DoesNotExist:
        raise CommandError(f"There is no active user named “{username}”.") from None
