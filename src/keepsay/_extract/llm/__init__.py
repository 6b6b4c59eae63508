"""Records from a language model: its managers read a sheet of events, and what they propose is checked."""
