"""Readers that turn each raw format into tracks."""
