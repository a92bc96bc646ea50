"""The app for what is inferred from observations: trained models, forecasts and predictions."""
