"""Backing up the whole lab to one file, and restoring it. docs/backup.md describes the file."""
