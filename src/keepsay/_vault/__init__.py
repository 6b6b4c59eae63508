"""Credentials leave added text before it is stored. They are kept sealed, and a placeholder stands for each."""

from keepsay._vault.items import disclose, search_hits

__all__ = ["disclose", "search_hits"]
