"""The SQL of exports, syncs and the history of imports."""
