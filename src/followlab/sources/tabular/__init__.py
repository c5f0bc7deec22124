"""Delimited text and Parquet, and a user's own table."""
