"""Memory that leaves or enters a store: exports, packs and sync."""
