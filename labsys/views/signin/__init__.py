"""Signing in. Every way in ends at `doors.admit`."""
