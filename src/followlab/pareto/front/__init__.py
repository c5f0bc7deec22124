"""Objectives, their Pareto front and its surface."""
