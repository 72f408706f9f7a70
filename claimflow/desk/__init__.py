"""The report's page, served on loopback with buttons that call what the commands call."""
