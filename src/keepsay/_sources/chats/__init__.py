"""Readers of conversations, one a format."""
