"""A test's curve as it is shown, and as the models learn it."""

from predictions.curves import as_curve
from specimens.services.curves import curve_of


def deformations(test):
    return curve_of(test)[1].tolist()


def learned(test):
    return as_curve(test, *curve_of(test)).values.tolist()
