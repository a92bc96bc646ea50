from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from specimens.services import tokens
from tests.browser_forms import submit


def works(key):
    return APIClient(headers={"Authorization": f"Token {key}"}).get("/api/v1/projects/").status_code == 200


def test_a_token_is_shown_once_and_works_until_it_is_revoked(customer, web):
    browser = web(customer)
    made = browser.post("/admin/tokens/", {"name": "<b>Script"})
    key = made.context["key"]
    assert key in made.text
    assert "no-store" in made.headers["Cache-Control"]
    listed = browser.get("/admin/tokens/").text
    assert key not in listed
    assert "&lt;b&gt;Script" in listed
    assert works(key)
    browser.post(f"/admin/tokens/{customer.tokens.get().pk}/revoke/")
    assert not works(key)


def test_reloading_the_page_of_a_new_token_makes_no_other(technician, web):
    form = web(technician).get("/admin/tokens/")
    made, reloaded = submit(form, name="Logger"), submit(form, name="Logger")
    assert works(made.context["key"])
    assert "made already" in form.client.get(reloaded.url).text
    assert technician.tokens.count() == 1

    assert works(submit(made, name="Logger").context["key"])
    assert technician.tokens.count() == 2


def test_only_an_administrator_sees_and_revokes_the_tokens_of_others(technician, manager, administrator, web):
    key = tokens.issue(user=technician, name="Logger 4")
    for user, may in [(manager, False), (administrator, True)]:
        assert ("Logger 4" in web(user).get("/admin/tokens/").text) == may
        web(user).post(f"/admin/tokens/{technician.tokens.get().pk}/revoke/")
        assert works(key) != may


def test_the_command_makes_lists_and_revokes(technician):
    def token(*arguments):
        call_command("token", "technician", *arguments, stdout=(printed := StringIO()))
        return printed.getvalue().strip()

    key = token("--name", "Logger")
    number, *_, name = token("--list").split("\t")
    assert (name, works(key)) == ("Logger", True)
    token("--revoke", number)
    assert not works(key)
    with pytest.raises(CommandError, match="no token"):
        token("--revoke", number)
