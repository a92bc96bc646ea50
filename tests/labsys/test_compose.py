from pathlib import Path

import yaml
from django.core.management import get_commands, load_command_class

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]


def test_every_labsys_command_in_it_parses():
    checks = [service["healthcheck"]["test"][1:] for service in SERVICES.values() if "healthcheck" in service]
    ours = [
        line
        for line in [*(one.get("command", [""]) for one in SERVICES.values()), *checks]
        if line[0] == "labsys"
    ]

    for _, name, *arguments in ours:
        load_command_class(get_commands()[name], name).create_parser("labsys", name).parse_args(arguments)
    assert {line[1] for line in ours} == {"prepare", "serve", "worker", "beat", "health"}


def test_it_has_no_default_secret_and_publishes_to_loopback_only():
    assert SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")
    assert [port for one in SERVICES.values() for port in one.get("ports", [])] == ["127.0.0.1:8000:8000"]
    assert [name for name, one in SERVICES.items() if "healthcheck" not in one] == ["prepare"]
