"""What every page, list and API resource is built from."""
