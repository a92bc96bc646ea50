import secrets

from django.db.models import QuerySet
from django.utils import timezone

from specimens.access import Role
from specimens.models.people import Token, User


def issue(*, user: User, name: str = "") -> str:
    """Make a token that acts as `user`. The key is returned once, and cannot be read again."""
    key = secrets.token_hex(20)
    Token.objects.create(user=user, name=name, digest=Token.digest_of(key))
    return key


def revocable_by(user: User) -> QuerySet[Token]:
    """Return the user's own live tokens, or everyone's for an administrator."""
    tokens = Token.objects.all() if user.is_at_least(Role.ADMINISTRATOR) else user.tokens.all()
    return tokens.filter(revoked_at=None).select_related("user").order_by("user__username_key", "pk")


def revoke(*, user: User, token_id: int) -> bool:
    """Revoke a token, and return whether there was one that this person may revoke."""
    return bool(revocable_by(user).filter(pk=token_id).update(revoked_at=timezone.now()))
