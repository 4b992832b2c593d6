"""The motion channel: what has changed lately, other than by the camera's own movement."""
