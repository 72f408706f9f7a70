"""Each number of a brief against the source that it rests on."""
