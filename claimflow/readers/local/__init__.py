"""The reader that runs two small models on this machine."""
