"""Every section of a report that is made from observations."""
