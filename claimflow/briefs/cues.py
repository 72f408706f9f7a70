"""The words by which the parts of a brief are told apart."""

from claimflow.cues import Cues

CUES = Cues("briefs")
