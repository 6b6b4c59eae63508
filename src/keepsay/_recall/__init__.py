"""The read path: read the question, find candidates, rank them and pack a context."""
