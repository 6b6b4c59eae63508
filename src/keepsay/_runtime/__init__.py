"""What every feature works with: one user's part of an open store, its cache, its models and the clock."""
