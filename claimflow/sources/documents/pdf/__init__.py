"""A PDF's text and tables, rebuilt from where its words stand."""
