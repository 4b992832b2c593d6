"""Reading eye-tracking data: published sets, and users' own studies."""
