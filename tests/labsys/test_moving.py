"""A lab's moves between folders, databases and releases, by the commands that people type."""

from tests.processes import Lab

# Every row of every model, as the product reads it.
DIGESTS = """
import hashlib, json
from django.apps import apps
for model in apps.get_models(include_auto_created=True):
    if model._meta.db_table == "django_session":
        continue
    rows = list(model._base_manager.order_by("pk").values_list())
    text = json.dumps(rows, sort_keys=True, default=lambda v: v.hex() if isinstance(v, bytes) else str(v))
    print(model._meta.label, len(rows), hashlib.sha256(text.encode()).hexdigest())
"""


NEW_PROJECT = """
from specimens.services import records
records.save(user=User.objects.get(username="admin"), record=Project(code="REAL", name="Real"))
"""


def another_lab(lab, name, **environment):
    other = Lab(lab.folder)
    other.env |= {"LABSYS_DATA_DIR": str(lab.folder / name), **environment}
    return other


def test_a_running_lab_moves_to_postgresql_and_back(demo_lab, new_lab, servers):
    demo_lab.run("backup", new_lab.folder / "running.zip")
    assert "--demo" in new_lab.run("restore", "running.zip").stdout
    assert not (new_lab.folder / "lab" / "lab.sqlite3").exists()
    on_sqlite = new_lab.python(DIGESTS)
    assert "specimens.Reading 0 " not in on_sqlite

    server = another_lab(new_lab, "server", **servers.environment)
    server.run("prepare")  # As `docker compose up` leaves it.
    server.run("restore", "running.zip")
    assert server.python(DIGESTS) == on_sqlite
    server.run("backup", "server.zip")
    server.python(NEW_PROJECT + "Lab.objects.update(is_demo=False)")
    assert "real lab" in server.run("restore", "running.zip", "--replace", check=False).stderr

    home = another_lab(new_lab, "home")
    home.run("restore", "server.zip")
    assert home.python(DIGESTS) == on_sqlite


def test_an_upgrade_is_backed_up_and_that_backup_restores_into_a_new_lab(new_lab):
    new_lab.run("prepare")
    new_lab.python(NEW_PROJECT)
    backups = new_lab.folder / "lab" / "backups"
    assert not backups.exists()
    new_lab.run("migrate", "axes", "0006", "--skip-checks")  # As an earlier release left it.
    assert "backed up" in new_lab.run("prepare").stderr
    [backup] = backups.iterdir()

    later = another_lab(new_lab, "later")
    later.run("prepare")
    later.run("restore", backup)
    later.run("migrate", "--check", "--skip-checks")
    assert later.python("print(Project.objects.get().history.get().history_user)") == "admin"
