from axes.models import AccessAttempt
from django.urls import reverse

from specimens.models.access_changes import AccessChange

PASSWORD = "a long way from guessable"


def test_a_change_is_audited_without_the_password(web, technician, manager):
    technician.set_password(PASSWORD)
    technician.save()
    own = {"old_password": PASSWORD, "new_password1": PASSWORD * 2, "new_password2": "mistyped"}
    web(technician).post(reverse("admin:password_change"), own)
    assert not AccessChange.objects.exists()

    own["new_password2"] = PASSWORD * 2
    assert "successful" in web(technician).post(reverse("admin:password_change"), own, follow=True).text
    assert AccessChange.objects.get(person=technician, label="password").made_by == technician
    audit = web(manager).get(reverse("admin:lab_audit")).text
    assert "Access of technician" in audit
    assert PASSWORD not in audit


def test_guessing_the_old_password_locks_out_and_stores_none(web, technician):
    client, url = web(technician), reverse("admin:password_change")
    typed = {"old_password": f"not {PASSWORD}", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert [client.post(url, typed).status_code for _ in range(5)] == [200] * 4 + [429]
    assert PASSWORD not in str(list(AccessAttempt.objects.values()))
