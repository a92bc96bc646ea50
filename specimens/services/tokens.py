import secrets

from specimens.models.people import Token, User


def issue(*, user: User, name: str = "") -> str:
    """Make a token that acts as `user`. The key is returned once, and cannot be read again."""
    key = secrets.token_hex(20)
    Token.objects.create(user=user, name=name, digest=Token.digest_of(key))
    return key
