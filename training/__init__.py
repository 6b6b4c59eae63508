"""Trains the small models that Keepsay ships. It needs torch; the product does not."""
