def mean(values):
    """The average."""
    return sum(values) / len(values)
