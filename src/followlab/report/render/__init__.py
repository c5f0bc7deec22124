"""Figures for the screen and for print, and the page."""
