from specimens.models.specimens import Specimen
from specimens.services import audit
from tests.specimens.test_audit import LAB, audit_url


def test_every_kind_of_record_in_the_demo_can_be_read(db, lab, web):
    client = web(lab)
    for name, kind in audit.kinds().items():
        assert bool(client.get(LAB, {"kind": name}).context["changes"]) == kind.rows().exists()

    for model, lookup in {"creepevent": "creep_test__events", "result": "results", "note": "notes"}.items():
        specimen = Specimen.objects.filter(**{f"{lookup}__isnull": False})[0]
        changes = client.get(audit_url(specimen), {"kind": model}).context["changes"]
        assert changes
        assert all(specimen.code in change.subject for change in changes)
