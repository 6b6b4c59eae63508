"""Working memory for one long task: a tree of steps and summaries, whose active path is the agent's state."""
