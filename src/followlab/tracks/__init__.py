"""The track table: schema, resampling, smoothing and leaders."""
