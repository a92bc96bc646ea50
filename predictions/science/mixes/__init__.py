"""Predict a measured property from the mix, explain it, and propose the next mix.

docs/mix-predictions.md derives the method. The modules are:

    encoding            a table of inputs as a design matrix
    gaussian_process    Gaussian process regression with a random effect for each mix
    blend               the ensemble of that process and extra trees
    recipes, likeness   mixes as mass fractions, and their groups: concretes, mortars, resins
    calibration         the width of a group's prediction interval, from cross-validation
    groups              a calibrated ensemble for each group
    predictor           the estimator, which asks the ensemble of each row's group
    validation          group k-fold splits, with the mixes as groups
    early_strength      a batch's 28-day strength from its early results; `early_rows` finds them in a table
    proposals           constrained expected improvement, over the valid mixes of `mix_space`
    study               all that the study page shows, from `statistics`, `comparison` and `explanations`
    forest_tuning       with `pelican` and `networks`, the papers' models that scikit-learn lacks

A constant marked "empirical" has no derivation. Its value was settled while the method was developed on the
four tables that the docs list, so judge a change to it with benchmarks/mix_models.py.
"""
