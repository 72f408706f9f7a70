"""Plain text: folding, sentences and words. Nothing here knows briefs or sources."""
