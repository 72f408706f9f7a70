"""The reader that asks an OpenAI-compatible endpoint."""

from claimflow.readers.llm.reader import LlmReader

__all__ = ["LlmReader"]
