"""Plain text: folding, sentences, words and cue lists. Nothing here knows briefs or sources."""
