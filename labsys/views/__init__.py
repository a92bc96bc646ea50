"""Pages and panels inside the admin, one module for each subject."""
