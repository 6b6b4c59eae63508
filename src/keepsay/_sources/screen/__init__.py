"""The screen, and images: pixels become lines of text, and lines become frame events."""
