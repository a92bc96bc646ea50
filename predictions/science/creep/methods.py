"""The methods that are compared, by name. Pages import this, so it imports nothing."""

METHODS = {
    "iso": "ISO (Findley)",
    "ml": "ML forecast",
    "last": "Repeat the last reading",
    "knn": "KNN (Koo et al.)",
    "tree": "Regression tree (Koo et al.)",
    "network": "Network (Koo et al.)",
}
PAPER_MODELS = ("knn", "tree", "network")
