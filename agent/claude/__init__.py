"""The Claude engine."""
