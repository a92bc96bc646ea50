"""Tests that give a result at once. Each is one module in `kinds`; all else serves every kind alike."""
