"""No list or form costs more as the lab grows."""

import re

import pytest

from tests.labsys.access import two_projects
from tests.labsys.access.routes import RANKS
from tests.labsys.access.visitors import Visitor
from tests.labsys.access.walking import cases

pytestmark = pytest.mark.django_db

LIST_OR_FORM = re.compile("(_changelist|_add|_change|-list)$")
# Exports read in chunks, the audit asks for each kind of record on its page, and the rest read no records.
NOT_LEVEL = re.compile("export|lab_audit|api_schema|chart_library")


def test_no_list_or_form_makes_more_queries_or_offers_more_sets_as_the_lab_grows(lab):
    """The lab gains a project with a record of every kind, of which the client is a member too."""
    visitors = {role: Visitor(lab.people[role]) for role in ("administrator", "client")}
    asked = [
        (role, url)
        for route, rule, url in cases(lab)
        if (rule.record == "-" or LIST_OR_FORM.search(route.name)) and not NOT_LEVEL.search(route.name)
        for role in visitors
        if "GET" in route.methods and RANKS.index(rule.read) <= RANKS.index(role)
    ]
    two_projects.add_certificates(lab.own["project"], lab.people["manager"])
    before = [visitors[role].get(url).queries for role, url in asked]
    two_projects.grow(lab)
    faults = []
    for (role, url), queries in zip(asked, before, strict=True):
        if (seen := visitors[role].get(url)).queries > queries:
            faults.append(f"{url} goes from {queries} to {seen.queries} queries for the {role}")
        if re.search(r"<option[^>]*>MORE-\d", seen.text):
            faults.append(f"{url} offers the lab's samples, sets or specimens")
    assert len(asked) > 150
    assert not faults, "\n".join(faults)
