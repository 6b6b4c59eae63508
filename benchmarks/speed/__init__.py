"""How quick Keepsay is at 10,000, 100,000 and 1,000,000 messages, beside the floor and mem0."""
