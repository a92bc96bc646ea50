"""The whole lab in one file, and back. docs/backup.md describes the file."""
