"""Whether a person is authorised for a method today. Every way of entry, and approval, asks here.

A method for which nobody has been authorised is open to all staff. Past results and past creep tests were
made elsewhere, and need no authorisation.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.formats import date_format

from specimens.models.authorisations import Authorisation, Method
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.results import Result

MethodKey = tuple[int | None, int | None]
"""The id of a test method, and that of a creep method. One of them is None."""


class Authority:
    """What one person may do. It takes one query, however often it is asked."""

    def __init__(self, user: User) -> None:
        self.user = user

    @cached_property
    def _by_method(self) -> dict[MethodKey, list[Authorisation]]:
        found = defaultdict(list)
        for one in Authorisation.objects.order_by():
            found[one.test_method_id, one.creep_method_id].append(one)
        return dict(found)

    def objection_to_result(self, method_id: int | None) -> str:
        """Return why the person may not enter a result by this test method, or an empty text."""
        return self._objection((method_id, None), "may_test", "test by")

    def objection_to_reading(self, test: CreepTest) -> str:
        return "" if test.is_past else self._objection((None, test.method_id), "may_test", "test by")

    def objections_to_approving(self, set_ids: Iterable[int]) -> dict[int, str]:
        """Return, by the set's id, why the person may not approve a report on it."""
        if not self._by_method:
            return {}
        ids = list(set_ids)
        results = Result.objects.live().filter(specimen__set__in=ids)
        tests = CreepTest.objects.filter(specimen__set__in=ids, is_past=False).exclude(loaded_at=None)
        used: list[tuple[int, MethodKey]] = [
            *((pk, (method, None)) for pk, method in results.values_list("specimen__set", "method")),
            *((pk, (None, method)) for pk, method in tests.values_list("specimen__set", "method")),
        ]
        objections = {key: self._objection(key, "may_approve", "approve tests by") for _, key in set(used)}
        return {pk: objections[key] for pk, key in used if objections[key]}

    def _objection(self, key: MethodKey, duty: str, verb: str) -> str:
        listed, today = self._by_method.get(key, []), timezone.localdate()
        own = [one for one in listed if one.person_id == self.user.pk and getattr(one, duty)]
        if not listed or any(one.is_valid_on(today) for one in own):
            return ""
        objection = f"{self.user} is not authorised to {verb} {listed[0].method}"
        if begins := [one.valid_from for one in own if one.valid_from > today]:
            objection += f" until {date_format(min(begins))}"
        elif ended := [one.valid_until for one in own if one.valid_until]:
            objection += f": that ran out on {date_format(max(ended))}"
        return f"{objection}. A manager sets this under Authorisations."


def require_for_creep(user: User, test: CreepTest) -> None:
    if objection := Authority(user).objection_to_reading(test):
        raise ValidationError(objection)


def is_open(method: Method) -> bool:
    return not method.authorisations.exists()
