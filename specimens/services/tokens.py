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
    """One's own live tokens; for an administrator, everyone's."""
    tokens = Token.objects.all() if user.is_at_least(Role.ADMINISTRATOR) else user.tokens.all()
    return tokens.filter(revoked_at=None).select_related("user").order_by("user__username_key", "pk")


def revoke(*, user: User, token_id: int) -> bool:
    """Whether there was such a token for this person to revoke."""
    return bool(revocable_by(user).filter(pk=token_id).update(revoked_at=timezone.now()))
