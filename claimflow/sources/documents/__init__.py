"""Bytes to passages and tables. Nothing here touches the network."""
