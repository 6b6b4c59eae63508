"""Records: deriving them, what replaces what, explicit writes and edits, history and core memory."""
