"""The facade: `Memory`, `AsyncMemory` and their parts. It wires features together and holds no logic."""
