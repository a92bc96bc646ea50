"""What each export holds. `specimens.web.sheets` writes it as CSV or xlsx."""
