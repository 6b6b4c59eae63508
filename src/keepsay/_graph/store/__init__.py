"""The tables of the graphs and their queries."""
