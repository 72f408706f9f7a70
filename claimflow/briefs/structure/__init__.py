"""The outline of a brief: its headings, sections, items and sentences."""
