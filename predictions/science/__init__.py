"""Estimators, tuning, validation and explanations: arrays in, arrays out, no Django."""
