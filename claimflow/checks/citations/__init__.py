"""Whether each cited id exists, and is the paper that the brief means."""
