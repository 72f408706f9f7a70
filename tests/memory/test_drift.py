"""Figures beside those of earlier briefs."""

import pytest

import claimflow
from tests.support import OFFLINE, PAPER, query

SPEED = "On one H100, Pelican serves 6,420 tokens/s."
DOUBT = "## Doubts\n\n- C1: Pelican's 6,420 tokens/s has a single source, and is not verified."


def drifts(team, file, **options):
    return [claim for claim in team.claims(file, **options) if claim.rule == "figure-drifted"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SPEED, "Pelican 在单卡 H100 上的吞吐为 4,620 tokens/s。"),
        (SPEED, "Pelican reaches 7,100 tokens/s on H100."),
        (SPEED, "| System | Output tok/s |\n|---|---|\n| Pelican | 6,240 |"),
        ("Pelican's cold start takes 38 s.", "## Pelican\n\n冷启动需要 28 秒。"),
        ("Our GPU utilisation averaged 57%.", "平均 GPU 利用率为 75%。"),
        ("Pelican was tried on 192 GPUs.", "Pelican 的实验用了 128 张 GPU。"),
        ("Pelican was distilled on 300B tokens.", "Pelican 的蒸馏用了 300 亿 token。"),
        ("Pelican is a small router.\nIts cold start takes 38 s.", "Pelican starts cold in 28 s."),
        ("Harrow K7 卡发布：功耗 450 W。", "Each K7 draws 550 W."),
        ("On Phone B the first token takes 530 ms.", "测试机 B 的首字延迟为 350 毫秒。"),
    ],
)
def test_another_value_for_the_same_thing_quotes_both(team, before, after):
    team.claims(team.brief(1, before))
    (claim,) = drifts(team, team.brief(2, after))
    assert (claim.kind, claim.status) == ("consistency", "needs_review")
    assert claim.evidence[0].quote == before.split("\n")[-1]
    assert claim.mentions[0].text in claim.evidence[1].quote


@pytest.mark.parametrize(
    "after",
    [
        "Pelican serves about 6.4k tokens/s on H100.",
        "On one A100, Pelican serves 4,620 tokens/s.",
        "On one H100, Heron serves 4,620 tokens/s.",
        "Re-measured on one H100, Pelican serves 7,100 tokens/s.",
    ],
)
def test_rounding_another_set_up_and_an_announced_update_are_no_drift(team, after):
    team.claims(team.brief(1, SPEED))
    assert not drifts(team, team.brief(2, after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("On Phone B the first token takes 530 ms.", "On Phone A the first token takes 350 ms."),
        ("Pelican costs $2.40 an hour.", "Pelican was cut from $2.40 to $2.10 an hour."),
        ("Pelican saves 34% of the memory.", "Pelican is chosen by 36% of the teams."),
        ("On B300, Pelican serves 4,180 tokens/s.", "On L20, Pelican serves 4,810 tokens/s."),
        (SPEED, "The soak test finished 4,620 requests."),
    ],
)
def test_two_things_are_no_drift(team, before, after):
    team.claims(team.brief(1, before))
    assert not drifts(team, team.brief(2, after))


def test_a_small_count_becomes_a_claim_only_when_it_has_drifted(team):
    blocks = "Larkspur keeps {} adapters in memory."
    team.claims(team.brief(1, f"## Larkspur (arXiv {PAPER})\n\n{blocks.format(24)}"))
    assert not team.claims(team.brief(2, blocks.format(24)))
    assert [claim.text for claim in drifts(team, team.brief(3, blocks.format(42)))] == ["42 / 24"]


def test_the_dates_give_the_order_and_a_return_to_the_first_value_is_no_drift(team):
    files = [team.brief(3, SPEED), team.brief(2, SPEED.replace("6,4", "4,6")), team.brief(1, SPEED)]
    claimflow.verify(files, **OFFLINE)
    assert query("select day(brief_date) from verdicts where rule = 'figure-drifted'") == [(2,)]


@pytest.mark.parametrize(("saving", "status"), [(62, "supported"), (26, "contradicted")])
def test_a_bare_repeat_is_judged_against_the_earlier_source(team, saving, status):
    text = f"Larkspur reduces GPU memory usage by {saving}%."
    team.claims(team.brief(1, f"## Larkspur (arXiv {PAPER})\n\n{text}"))
    claim = team.claim(team.brief(2, text), "%")
    assert (claim.status, claim.source) == (status, f"arxiv:{PAPER}")
    assert "source taken from 1.md:5, which gives the same figure" in claim.notes


def test_a_living_document_is_one_brief_that_follows_the_others_and_drops_no_flag(team, home):
    (home / "claimflow.toml").write_text('[series]\n"*.md" = "all"\n')
    living = team.brief(1, SPEED.replace("6,4", "4,6"), name="briefs/living.md")
    assert not drifts(team, living, living=[living])
    team.claims(team.brief(2, f"{SPEED}\n\n{DOUBT}"))
    assert drifts(team, living)
    team.claims(team.brief(9, SPEED, name="briefs/living.md"))
    assert query("select revision, day(brief_date) from briefs where living") == [(2, 9)]
    assert query("select state from flags") == [("open",)]


def test_forgetting_a_draft_reopens_the_flags_that_it_dropped_and_keeps_its_rulings(team):
    team.claims(team.brief(1, f"{SPEED}\n\n{DOUBT}", "2026-12-01.md"))
    draft = team.brief(2, "Osprey lowers serving cost by 47%.", "2026-12-02.md")
    team.rule(team.claim(draft, "47%"))
    assert query("select state from flags") == [("dropped",)]
    draft.unlink()
    assert "Forgot" in team.run("forget", draft)
    assert query("select state from flags") == [("open",)]
    for view in ("briefs", "verdicts", "verdict_history", "figures", "queue"):
        assert not query(f"select 1 from {view} where brief like '%2.md'")
    again = team.claim(team.brief(3, "Osprey cuts the cost of serving by 47%."), "47%")
    assert again.status == "contradicted"


def test_the_figures_view_says_what_a_number_is_about(team):
    team.claims(team.brief(1, "Author: feeds desk\n\nvLLM's TTFT is 310 ms on H100."))
    columns = "subject, metric, value, unit, status, conditions['hardware'], author"
    assert query(f"select {columns} from figures join briefs using (brief_id)") == [
        ("vLLM", "ttft", 310, "ms", "unsourced", "h100", "feeds desk")
    ]


def test_a_metric_that_looks_like_a_product_is_no_subject(team):
    team.claims(team.brief(1, "## Pelican\n\n在测试集上，F1 分数为 0.76。"))
    assert drifts(team, team.brief(2, "## Heron\n\n在测试集上，F1 分数为 0.67。")) == []


@pytest.mark.parametrize("currency", "$¥€")
def test_a_currency_does_not_say_what_a_price_is_for(team, currency):
    team.claims(team.brief(1, f"AsterKV training takes {currency}420."))
    assert drifts(team, team.brief(2, f"The AsterKV licence is {currency}450.")) == []


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_a_drift_ends_with_the_earlier_figure(team, is_forgotten):
    slower = SPEED.replace("6,420", "4,620")
    team.claims(team.brief(1, SPEED))
    assert drifts(team, later := team.brief(2, slower))
    if is_forgotten:
        team.run("forget", "briefs/1.md")
    else:
        team.claims(team.brief(1, slower))
    assert not drifts(team, later)
