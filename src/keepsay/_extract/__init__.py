"""From a message to the statements in it, by the built-in models or by a language model."""
