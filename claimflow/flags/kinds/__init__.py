"""One module for each kind of doubt. Each has `assess(flag, context) -> Assessment`."""
