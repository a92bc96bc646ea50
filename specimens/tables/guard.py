"""The name under which `web.sheets` imports `escape_formula`."""

from specimens.tables.escaping import escape_formula

guarded = escape_formula
