"""The bodies of the tasks in `predictions.tasks`. Only workers import them."""
