"""The second factor: codes from an authenticator app, and recovery codes for when the phone is lost."""

import re
import secrets
from datetime import timedelta

import pyotp
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from specimens.access import require_write
from specimens.models.credentials import SecondFactor
from specimens.models.people import Token, User
from specimens.models.projects import Lab
from specimens.services import people

RECOVERY_CODES = 10
WRONG_CODE = (
    "That code is wrong, or has been used. Try the app's next one. "
    "If that fails too, check the clocks of the phone and of the lab's server."
)


def is_set_up(person: User) -> bool:
    return SecondFactor.objects.filter(person=person).exists()


def is_required(person: User, lab: Lab) -> bool:
    return lab.second_factor in [Lab.Required.EVERYONE, *[Lab.Required.STAFF] * person.is_technician]


def is_missing(person: User, lab: Lab) -> bool:
    return is_required(person, lab) and not is_set_up(person)


@transaction.atomic
def set_up(*, user: User, secret: str, code: str) -> list[str]:
    """Store the app's secret, given a code that shows that the app has it. Return the recovery codes."""
    people.lock(user)
    if is_set_up(user):
        raise ValidationError("You have a second factor already.")
    if (step := _step_of(secret, code)) is None:
        raise ValidationError({"code": WRONG_CODE})
    people.log(user=user, person=user, label="second factor", old="no", new="yes")
    people.end_sessions(user)  # So every session that is left has shown the factor.
    return _store_recovery_codes(SecondFactor(person=user, secret=secret, last_step=step))


@transaction.atomic
def use_code(*, person: User, code: str) -> bool:
    """Use up a code of the app or a recovery code, and return whether it was a good one."""
    if not (factor := _lock(person)):
        return False
    step, digest = _step_of(factor.secret, code), Token.digest_of(_plain(code))
    if step is not None and step > factor.last_step:
        factor.last_step = step
    elif digest in factor.recovery_digests:
        factor.recovery_digests.remove(digest)
        _log_recovery_codes(
            person, len(factor.recovery_digests) + 1, len(factor.recovery_digests), "Used one"
        )
    else:
        return False
    factor.save()
    return True


@transaction.atomic
def renew_recovery_codes(*, user: User) -> list[str]:
    if not (factor := _lock(user)):
        raise ValidationError("You have no second factor.")
    _log_recovery_codes(user, len(factor.recovery_digests), RECOVERY_CODES, "Made new ones")
    return _store_recovery_codes(factor)


@transaction.atomic
def remove(*, user: User | None, person: User, reason: str = "") -> bool:
    """Return whether there was one. `user` is None for a command."""
    if user and user != person:
        require_write(user, person)
    people.lock(person)
    if not SecondFactor.objects.filter(person=person).delete()[0]:
        return False
    people.log(user=user, person=person, label="second factor", old="yes", new="no", reason=reason)
    people.end_sessions(person)  # The lost phone may hold one.
    people.lift_lock_out(person)
    return True


def _lock(person: User) -> SecondFactor | None:
    people.lock(person)
    return SecondFactor.objects.filter(person=person).first()


def _step_of(secret: str, code: str) -> int | None:
    """Return the time step that gives this code. The clocks may differ by one step."""
    app, now = pyotp.TOTP(secret), timezone.now()
    for moment in (now + timedelta(seconds=offset * app.interval) for offset in (1, 0, -1)):
        if constant_time_compare(app.at(moment), _plain(code)):
            return app.timecode(moment)
    return None


def _plain(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()


def _store_recovery_codes(factor: SecondFactor) -> list[str]:
    codes = ["-".join(secrets.token_hex(2) for _ in range(4)) for _ in range(RECOVERY_CODES)]
    factor.recovery_digests = [Token.digest_of(_plain(code)) for code in codes]
    factor.save()
    return codes


def _log_recovery_codes(person: User, old: int, new: int, reason: str) -> None:
    people.log(user=person, person=person, label="recovery codes", old=str(old), new=str(new), reason=reason)
