"""Which nodes are stale, and the reuse of the others' results."""
