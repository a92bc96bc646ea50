import secrets
from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command
from django.core.management.base import CommandError

from labsys import environment, schema
from labsys.backup import tables
from labsys.backup.saving import back_up_before
from specimens.access import Role
from specimens.management.base import LabCommand
from specimens.models.creep_methods import CreepMethod
from specimens.models.people import User
from specimens.models.projects import Lab, Project


class Command(LabCommand):
    help = "Make or upgrade the lab's database, and create the user admin in a new one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="use the demo lab, apart from the real one")

    def handle(self, *args: Any, **options: Any) -> None:
        environment.warn_of_unknown_names()
        if not (applied := tables.applied_migrations()):
            schema.create()
        elif set(schema.all_migrations()) - set(applied):
            self.stderr.write(f"The lab is backed up to {back_up_before('upgrade')} before its upgrade.", str)
        call_command("migrate", verbosity=0, skip_checks=True)
        lab = Lab.get()
        CreepMethod.default()
        wants_demo = options["demo"] and not lab.is_demo
        if wants_demo and Project.objects.exists():
            raise CommandError("This database holds a real lab. The demo needs an empty one.")
        if not User.objects.exists():
            password = secrets.token_urlsafe(12)
            User.objects.create_user("admin", password, role=Role.ADMINISTRATOR)
            self.stdout.write(f"Sign in as admin with the password: {password}")
            self.stdout.write("It is shown only now. `labsys changepassword admin` sets another.")
            self.stdout.flush()
        if wants_demo:
            from labsys.demo import lab as demo  # It loads pandas, which would slow every start.

            demo.load(User.objects.filter(role=Role.ADMINISTRATOR, is_active=True)[0])
