"""The tables of records and their queries."""
