"""Forecasts of how far a loaded specimen will go on deforming."""
