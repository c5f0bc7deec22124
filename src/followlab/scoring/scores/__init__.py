"""The scores that are ratios of sums over steps."""
