"""The reader that asks an OpenAI-compatible endpoint."""
