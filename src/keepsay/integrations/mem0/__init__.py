"""mem0's `Memory`, 1.x and 2.x, on Keepsay. It needs no mem0 package and no language model."""

from keepsay.integrations.mem0._asynchronous import AsyncMemory
from keepsay.integrations.mem0._memory import Memory

__all__ = ["AsyncMemory", "Memory"]
