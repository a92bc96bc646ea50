"""Base classes and helpers for views, admin classes, forms and API resources."""
