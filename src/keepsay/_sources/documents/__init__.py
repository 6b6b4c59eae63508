"""Readers of notes, documents and transcripts."""
