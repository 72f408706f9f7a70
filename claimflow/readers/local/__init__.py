"""The reader that runs two small models on this machine."""

from claimflow.readers.local.reader import LocalReader

__all__ = ["LocalReader"]
