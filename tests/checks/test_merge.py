from tests.briefs.helpers import HERON, claims

ITEM = "## HeronKV\narXiv: 3001.00001\n\nThroughput rises 2.4× over vLLM.\n"


def ids(text, **options):
    return {claim.id for claim in claims(text, **options)}


def test_a_bare_repeat_joins_its_original():
    [claim] = claims(ITEM + "\n## Summary\nHeronKV: throughput up 2.4x.", "number")
    assert [mention.text for mention in claim.mentions] == ["2.4×", "2.4x"]


def test_two_spellings_of_one_amount_are_one_claim():
    text = "## Fleet\nhttps://blog.example/a\n\n- It runs on 400,000 GPUs.\n- That is 400K GPUs."
    assert len(claims(text, "number")) == 1


def test_one_value_for_two_metrics_is_two_claims():
    assert len(claims(ITEM + "\nMemory falls 2.4×.", "number")) == 2


def test_ids_survive_an_edit_elsewhere():
    assert ids(ITEM) < ids("# Daily\n\nPrices fell 12%.\n\n" + ITEM)


def test_ids_survive_a_change_of_verdict():
    revised = HERON.model_copy(update={"abstract": HERON.abstract.replace("2.4x", "1.9x")})
    assert claims(ITEM, "number", [revised])[0].status == "contradicted"
    assert ids(ITEM) == ids(ITEM, papers=[revised])


def test_mentions_with_two_verdicts_get_two_ids():
    assert len(ids("- HeronKV (3001.00001)\n- OtterDraft (3001.00001)", kind="citation")) == 2


def test_one_value_in_opposite_senses_is_two_claims():
    text = "## Cache\nhttps://blog.example/a\n\n- Memory falls by 37%.\n- Memory rises by 37%."
    assert len(claims(text, "number")) == 2


def test_a_wrong_figure_is_not_called_consistent():
    text = (ITEM + "\n## Summary\nHeronKV: throughput up 2.4×.").replace("2.4", "4.2")
    assert [claim.kind for claim in claims(text) if "4.2" in claim.text] == ["number"]


def test_a_miscalculated_change_is_reported_once():
    text = ITEM + "\nStart-up goes from 200 s to 120 s (−65%)."
    assert [claim.kind for claim in claims(text) if "65" in claim.text] == ["arithmetic"]
