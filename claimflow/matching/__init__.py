"""Which figure of a source a figure of a brief is about, with the brief's value hidden."""
