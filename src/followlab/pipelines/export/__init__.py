"""Drivers for other simulators."""
