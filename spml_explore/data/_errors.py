"""The exceptions for input that cannot be used."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, row or value, and the remedy."""


class NeedsOption(InputError):
    """A file that can be read once the user names a column, or says how its values are meant."""
