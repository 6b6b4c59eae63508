"""The tables of topics, and the index of the edits that arrange them."""
