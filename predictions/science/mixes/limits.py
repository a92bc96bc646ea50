"""How many mixes a model needs. A module of its own, so that pages need not load scikit-learn."""

MIN_MIXES = 3  # one to hold out, and two to learn a difference from
MIN_STUDY_MIXES = 5  # one for each fold
