"""Signed files of chosen memory, for sharing with other people."""
