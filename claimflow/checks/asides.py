"""A value that differs from the source's is no error if the brief never gave it as the source's."""

from claimflow.briefs.figures import value_key
from claimflow.briefs.records import Figure
from claimflow.checks.likeness import may_be_one_fact
from claimflow.model import Status, Verdict
from claimflow.quantities import Vocabulary, parse


def unless_another_figure(verdict: Verdict, figure: Figure, vocabulary: Vocabulary) -> Verdict:
    if verdict.status is not Status.CONTRADICTED or verdict.rule != "other-value":
        return verdict
    if figure.aside:
        doubt = "The brief may not give this as the source's figure."
    elif _is_already_quoted(verdict, figure, vocabulary):
        doubt = "The item has quoted the source's figure rightly, so this may be another."
    else:
        return verdict
    update = {"status": Status.NEEDS_REVIEW, "rule": "another-figure"}
    return verdict.model_copy(update=update | {"reason": f"{verdict.reason} {doubt}"})


def _is_already_quoted(verdict: Verdict, figure: Figure, vocabulary: Vocabulary) -> bool:
    """Whether an earlier sentence gives the value that the verdict offers in this one's place."""
    offered = {value_key(quantity) for quantity in parse(verdict.reason, vocabulary)}
    offered.discard(value_key(figure.quantity))
    return any(
        value_key(earlier) in offered and may_be_one_fact(earlier, figure.quantity, vocabulary)
        for earlier in figure.earlier
    )
