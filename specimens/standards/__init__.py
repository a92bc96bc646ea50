"""The arithmetic of the test standards: pure functions, no Django."""
