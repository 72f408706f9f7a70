"""The nodes that a worker runs."""

from claimflow.orchestration import worker
from claimflow.orchestration.node import node

measure = node("measure")(worker.measure)
deliver = node("send the outcome")(worker.deliver)
