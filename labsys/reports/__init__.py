"""Test reports: what they say, their way to approval, and their PDF."""
