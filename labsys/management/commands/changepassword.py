from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.forms import SetPasswordForm
from django.core.management.base import CommandError

from specimens.management.base import LabCommand, user_named
from specimens.services import people


class Command(LabCommand):
    help = "Set someone's password, and lift their lock-out. Unlike Django's own command, it is audited."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, **options: Any) -> None:
        person = user_named(options["user"])
        password, again = getpass("Password: "), getpass("Password (again): ")
        form = SetPasswordForm(person, {"new_password1": password, "new_password2": again})
        if not form.is_valid():
            causes = dict.fromkeys(str(cause) for errors in form.errors.values() for cause in errors)
            raise CommandError(f"The password was not changed. {' '.join(causes)}")
        people.set_password(
            user=None, person=person, password=password, reason="By the command changepassword"
        )
        self.stdout.write(f"The password of {person.username} is changed.")
