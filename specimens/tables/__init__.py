"""From a file as a person or an instrument saved it to a typed table. No Django."""
