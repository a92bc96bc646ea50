from rest_framework import authentication, exceptions

from specimens.models.people import Token, User


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        tokens = Token.objects.select_related("user").filter(revoked_at=None, user__is_active=True)
        try:
            token = tokens.get(digest=Token.digest_of(key))
        except Token.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown, or has been revoked.") from None
        return token.user, token
