"""Which source each place in a brief rests on."""
