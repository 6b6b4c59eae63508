"""Embedders and language models, each behind one small interface, and the encoder that runs the trained models."""
