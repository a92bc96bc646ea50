"""Test reports: their content, their approval workflow and their PDF."""

REFUSED = 3
"""The typesetter's exit status for content that it cannot print, however often it is tried."""
