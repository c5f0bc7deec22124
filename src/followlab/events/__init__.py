"""Car-following events, their styles and their splits."""
