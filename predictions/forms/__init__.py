"""What people type to put a question to the models."""
