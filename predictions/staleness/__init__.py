"""Which models, forecasts and predictions are older than their data. Tasks and pages both ask."""
