"""Timing detectors beside their peer."""
