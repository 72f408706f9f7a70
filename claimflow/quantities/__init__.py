"""The grammar of numbers, units and qualifiers, and the Chinese–English vocabulary."""

from claimflow.quantities.context import in_context
from claimflow.quantities.loading import load_vocabulary
from claimflow.quantities.quantity import Quantity
from claimflow.quantities.vocabulary import Vocabulary

__all__ = ["Quantity", "Vocabulary", "in_context", "load_vocabulary"]
