"""Importing a table as records, through the services.

This package loads pandas, so only workers and commands import its modules.
"""
