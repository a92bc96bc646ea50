"""What people may do with models. Each function checks permission."""
