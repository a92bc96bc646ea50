"""What is inferred: trained models, forecasts and predictions."""
