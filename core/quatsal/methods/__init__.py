"""The algorithms. Each is one entry of the registry."""
