"""Figures and the HTML page, from finished tables."""
