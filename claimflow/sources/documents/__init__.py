"""Bytes to passages and tables. Nothing here touches the network."""

from claimflow.sources.documents.content import Content, Unreadable

__all__ = ["Content", "Unreadable"]
