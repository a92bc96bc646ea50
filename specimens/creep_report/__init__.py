"""A set's creep result in words and pictures, the same on its page and in its report."""
