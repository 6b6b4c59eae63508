"""The ways in from outside Python: the command, the web server, MCP and hooks. They use only the facade."""
