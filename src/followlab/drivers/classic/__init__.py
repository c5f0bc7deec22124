"""Classic car-following laws."""
