from django.urls import reverse

from specimens.models.access_changes import AccessChange

PASSWORD = "a long way from guessable"


def test_a_reset_and_a_change_are_audited_without_the_password(web, administrator, technician, manager):
    reset = reverse("admin:auth_user_password_change", args=[technician.pk])
    web(administrator).post(reset, {"password1": PASSWORD, "password2": "mistyped"})
    assert not AccessChange.objects.exists()

    web(administrator).post(reset, {"password1": PASSWORD, "password2": PASSWORD})
    technician.refresh_from_db()
    own = {"old_password": PASSWORD, "new_password1": PASSWORD * 2, "new_password2": PASSWORD * 2}
    web(technician).post(reverse("admin:password_change"), own)

    entries = AccessChange.objects.filter(person=technician, label="password").order_by("pk")
    assert [one.made_by for one in entries] == [administrator, technician]
    audit = web(manager).get(reverse("admin:lab_audit")).text
    assert "Access of technician" in audit
    assert PASSWORD not in audit
