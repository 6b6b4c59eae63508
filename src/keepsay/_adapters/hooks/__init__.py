"""Claude Code's hooks, and setting up each coding agent."""
