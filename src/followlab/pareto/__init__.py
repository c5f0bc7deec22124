"""The trade-off between safety, efficiency and interaction."""
