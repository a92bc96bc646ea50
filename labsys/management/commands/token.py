from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from specimens.formatting import moment
from specimens.management.base import LabCommand, user_named
from specimens.services import tokens


class Command(LabCommand):
    help = "Print a new API token, which acts as this user; or list or revoke tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--name", default="", help="what will use it, such as a logger")
        choice.add_argument("--list", action="store_true", help="list the tokens that this user may revoke")
        choice.add_argument("--revoke", type=int, metavar="NUMBER", help="revoke one, by its number there")

    def handle(self, *args: Any, name: str, revoke: int | None, **options: Any) -> None:
        user = user_named(options["user"])
        if options["list"]:
            for token in tokens.revocable_by(user):
                self.stdout.write(f"{token.pk}\t{token.user.username}\t{moment(token.created_at)}\t{token}")
        elif revoke is None:
            self.stdout.write(tokens.issue(user=user, name=name[:100]))
        elif not tokens.revoke(user=user, token_id=revoke):
            raise CommandError(f"{user.username} has no token {revoke} to revoke. --list shows the numbers.")
