"""The forms for asking the models a question."""
