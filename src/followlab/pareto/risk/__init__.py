"""The spacing model and the tail of its risk."""
