from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from specimens.management.base import LabCommand, user_named
from specimens.services import second_factors


class Command(LabCommand):
    help = "Remove the second factor of someone who has lost it, such as the only administrator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, **options: Any) -> None:
        person = user_named(options["user"])
        if not second_factors.remove(user=None, person=person, reason="By the command reset_second_factor"):
            raise CommandError(f"{person.username} has no second factor.")
        self.stdout.write(f"The second factor of {person.username} is removed, and they are signed out.")
