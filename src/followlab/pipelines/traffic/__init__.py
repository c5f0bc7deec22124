"""The stress test, and following an AV against following a human."""
