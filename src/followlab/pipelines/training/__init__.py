"""One namespaced template for all algorithms."""
