"""Predict a measured property from the mix, explain it, and propose the next mix."""
