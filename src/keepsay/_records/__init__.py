"""Records as users meet them: explicit writes, corrections, history, listing and core memory."""
