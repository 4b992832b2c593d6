"""Made-up media, devices and scenes that the tests and the benchmarks share."""
