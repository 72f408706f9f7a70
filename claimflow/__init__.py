"""Check the claims of research briefs against the sources that they cite."""

__version__ = "0.1.0"
