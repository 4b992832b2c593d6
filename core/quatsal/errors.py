"""The errors that quatsal raises on purpose. Each message is one line that names the cause."""


class QuatsalError(Exception):
    """Bad input, or a failure outside the program."""


class SettingsError(QuatsalError, ValueError):
    """A setting or option that is not allowed."""


class ImageError(QuatsalError, ValueError):
    """Pixels that cannot be read as a picture."""
