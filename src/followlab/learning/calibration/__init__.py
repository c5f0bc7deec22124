"""Calibration of classic models."""
