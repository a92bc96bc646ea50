"""A user's file to a typed table. `errors`, `options`, `numbers` and `units` load without pandas."""
