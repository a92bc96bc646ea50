"""The bodies of the jobs. Only workers import these, because they load scikit-learn."""
