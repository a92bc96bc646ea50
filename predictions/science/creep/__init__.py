"""Forecasts of how far a loaded specimen will go on deforming. docs/creep-forecast.md derives the method.

The modules, in the order in which data pass through them:

    curves         readings, thinned to at most 100
    trend          local linear regression in log time: level, slope and features at a forecast origin
    power_law      a Bayesian fit of the curvature there, and how clearly the readings show it
    examples       training examples, by rolling the origin along each curve
    context        features from the product's other curves and its descriptors; novelty detection
    learners       the regressors, and their stacking weights from grouped cross-validation
    band           the 90 % prediction interval, from errors on held-out products
    extrapolation  the curve's own continuation and limits, where no finished test reaches
    forecaster     the estimator that joins them
    backtest       its errors on held-out products, beside Findley's law and the models in `koo`

Notation: t is the time under load in days. The *origin* t0 is the last reading that a forecast may use,
the *horizon* is h = ln(t / t0), and the *rise* is the deformation gained from t0 to t. The *baseline*
forecast extrapolates the local slope: rise = slope * h.

A constant marked "empirical" has no derivation. Its value was settled while the method was developed on the
foam, spruce and thermoplastics sets, so judge a change to it with benchmarks/creep_accuracy.py.
"""
