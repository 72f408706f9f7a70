"""The wordings by which figures are read as claims about an engine."""

from claimflow.cues import Cues

CUES = Cues("planning")
