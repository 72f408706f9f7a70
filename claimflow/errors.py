"""The errors that reach a user. Each message is one line that names the cause."""


class ClaimflowError(Exception):
    """The run itself failed."""

    exit_status = 3


class InputError(ClaimflowError):
    """A file, setting or argument that the user gave cannot be used."""

    exit_status = 2


class WarehouseError(ClaimflowError):
    """The warehouse cannot be opened or written. What it held is unchanged."""
