"""The embedder and the language model, each behind one small interface."""
