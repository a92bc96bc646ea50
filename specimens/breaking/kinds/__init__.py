"""One module for each calculated test. It is found at start, and its `KIND` is registered."""
