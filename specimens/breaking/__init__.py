"""Tests that give their result at once, unlike creep. Each kind of test is one module in `kinds`."""
