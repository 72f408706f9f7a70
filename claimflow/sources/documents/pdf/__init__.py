"""A PDF's text and tables, rebuilt from where its words stand."""

from claimflow.sources.documents.pdf.reader import read_pdf

__all__ = ["read_pdf"]
