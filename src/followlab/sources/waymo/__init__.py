"""Waymo's formats, read without TensorFlow."""
