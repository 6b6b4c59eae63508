"""Word lists that the linker, the librarian and the ranker still read."""
