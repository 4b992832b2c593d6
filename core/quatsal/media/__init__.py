"""Where frames come from and where results go: sources, the capture thread, recordings."""

import quatsal.image.linking  # noqa: F401
