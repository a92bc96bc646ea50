"""REST resources, one module for each subject."""
