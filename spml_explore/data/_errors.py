"""The one exception for input that cannot be used."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, row or value, and the remedy."""
