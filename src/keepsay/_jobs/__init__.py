"""Runs the slow path: in a background thread, on demand, or as a process of its own."""
