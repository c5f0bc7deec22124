"""Driving styles as clusters of events, and their stability."""
