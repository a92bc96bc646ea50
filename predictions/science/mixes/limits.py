"""How many mixes it takes. Apart, so that pages can say it without loading scikit-learn."""

FEWEST_MIXES = 3
FEWEST_STUDY_MIXES = 5
