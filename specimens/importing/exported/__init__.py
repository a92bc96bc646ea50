"""Importers for the lab's own exports, which hold much that was worked out and must not be stored."""
