"""All drivers compared."""
