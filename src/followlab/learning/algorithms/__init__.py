"""A file for each model, with its settings."""
