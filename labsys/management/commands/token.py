from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from specimens.management.people import user_named
from specimens.services import tokens


class Command(BaseCommand):
    help = "Print a new API token, which acts as this user."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--name", default="", help="what will use it, such as a logger")

    def handle(self, *args: Any, user: str, name: str, **options: Any) -> None:
        self.stdout.write(tokens.issue(user=user_named(user), name=name[:100]))
