"""One module for each kind of doubt. Each has `assess(case, known) -> Assessment`."""
