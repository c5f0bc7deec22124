"""What every layer shares: errors, the settings base, units and the parallel map."""
