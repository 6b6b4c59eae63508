"""Claude Code hooks: recall on each prompt, and capture of each turn."""
