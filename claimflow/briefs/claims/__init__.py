"""What a brief asserts and doubts, found in its outline. One module for each kind."""
