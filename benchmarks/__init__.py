"""Measurements of Keepsay. Run each from the clone: python -m benchmarks.NAME --help."""
