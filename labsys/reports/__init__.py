"""Test reports: what they say, their way to approval, and their PDF."""

REFUSED = 3
"""The typesetter's exit status for content that it cannot print, however often it is tried."""
