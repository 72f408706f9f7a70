"""A report in each of its forms: text, Markdown and HTML."""
