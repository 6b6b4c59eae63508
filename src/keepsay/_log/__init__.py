"""The one write path: check, move secrets to the vault, append, index and queue. Also forgetting."""
