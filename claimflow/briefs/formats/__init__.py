"""One module for each format in which briefs are saved."""
