"""Forms for lab staff, one module for each subject."""
