"""What the walks over every route share."""

import csv
import re

from tests.labsys.access.routes import routes, rules
from tests.labsys.access.two_projects import MARKER, TAG, UNRIPE

CLIENTS = ["client", "insider"]
MEMBERS = [*CLIENTS, "technician"]
STAFF_ONLY = re.compile(rf"{UNRIPE}|(?<![\w.])98,?765")
# What lets a request get past its form, and so as far as its check of the role.
QUERIES = {
    "search": {"q": MARKER[:-1]},
    "mixes-batch": {"mass": 10},
    "batch_sheet": {"mass": 10},
}


def cases(lab, with_suffixes=False):
    """Each route with each of its rules, and its address in the own project. A suffix adds no view."""
    at_home, table = lab.shared | lab.own, rules()
    for route in routes():
        if with_suffixes or "format" not in route.pattern:
            for rule in (one for one in table if one.name == route.name):
                yield route, rule, route.url(at_home[rule.record].pk if rule.record != "-" else 0)


def faults_in(seen, role):
    kind, text = seen.response.get("Content-Type", ""), seen.text
    found = {
        "fails": seen.status >= 500,
        "shows the other project": role in ("stranger", *MEMBERS) and MARKER in text.lower(),
        "shows a cost, a draft or a staff's note": role in ("stranger", *CLIENTS) and STAFF_ONLY.search(text),
        "has a name as markup": "html" in kind and TAG in text,
        "has a name as a formula": ("sheet" in kind and "<f>" in text)
        or ("csv" in kind and any(cell[:1] == "=" for row in csv.reader(text.splitlines()) for cell in row)),
    }
    return [f"{seen.request} {fault}" for fault, is_so in found.items() if is_so]
