"""Answers from memory: the read tools, the reader that uses them, and a chat turn."""
