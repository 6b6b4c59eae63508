"""Plain values, errors, argument checks and settings. Everything may import them."""
