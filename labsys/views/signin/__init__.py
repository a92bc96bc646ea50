"""Signing in. Every way in ends at `login.complete_login`."""
