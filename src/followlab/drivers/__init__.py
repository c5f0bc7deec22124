"""Driver models, and how they are saved."""
