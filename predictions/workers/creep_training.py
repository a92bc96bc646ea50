"""Training the creep model on the whole lab's curves."""

from django.db.models import F

from predictions.curves import as_curve, tests_of
from predictions.jobs.creep import to_learn_from, training_data
from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP
from predictions.science.creep.curves import Curve
from predictions.science.creep.forecaster import CreepForecaster
from predictions.workers import versions
from specimens.services.curves import curve_of
from specimens.work.leases import Lease


def train(lease: Lease) -> None:
    # Read before the curves: a reading that arrives in between then makes the model owed again.
    data_version = training_data().version
    lease.progress(0.05, "Reading the curves")
    curves = lab_curves()
    lease.progress(0.2, "Learning")
    versions.publish(
        lease,
        topic=CREEP,
        estimator=CreepForecaster().fit(curves),
        data_version=data_version,
        training_data=[curve.as_json() for curve in curves],
        summary={"curves": len(curves), "products": len({curve.product for curve in curves})},
    )


def lab_curves() -> list[Curve]:
    """A fresh forecast holds its thinned curve, so only the others' readings are read."""
    fresh = Forecast.objects.filter(specimen__in=to_learn_from(), data_version=F("specimen__data_version"))
    curves = {pk: Curve.from_json(curve) for pk, curve in fresh.values_list("pk", "curve")}
    for test in tests_of(to_learn_from()):
        if test.specimen_id not in curves:
            curves[test.specimen_id] = as_curve(test, *curve_of(test))
    return [curve for _, curve in sorted(curves.items()) if len(curve.days)]
