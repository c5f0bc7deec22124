"""What followlab adds to Kedro: versioned datasets, the refresh, run records and the console."""
