"""Finding the models, forecasts and predictions that are older than their data, for tasks and pages."""
