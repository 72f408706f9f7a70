import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.measure.hardware import choose_gpus, names_gpu, parse_gpus, visible_gpus
from claimflow.measure.job import Hardware
from claimflow.measure.statistics import (
    Timing,
    interval,
    percentile,
    ratio,
    streams_at_once,
    summarise,
)
from tests.measure.samples import series


def stream(first, last, sent=0.0, chunks=11, cached=None):
    return Timing(sent, first, last, chunks, 100, 11, cached)


def test_one_run_is_summarised_from_tokens_and_not_from_chunks():
    summary = summarise([stream(0.1, 1.1, chunks=3, cached=80), stream(0.3, 2.0, cached=20)])
    assert summary["ttft", "median"] == pytest.approx(200)
    assert summary["tpot", "mean"] == pytest.approx((100 + 170) / 2)
    assert summary["throughput", "mean"] == pytest.approx(11)
    assert summary["cached_fraction", "mean"] == 0.5


def test_itl_shows_the_stall_that_tpot_hides_and_goodput_counts_only_the_timely():
    stalled = Timing(0, 0.1, 1.1, 11, 100, 11, None, [0.01] * 9 + [0.91])
    summary = summarise([stalled, stream(0.5, 2.0)], {"slo_ttft_ms": 200})
    assert summary["itl", "p99"] > 800 > summary["tpot", "p99"]
    assert (summary["goodput", "mean"], summary["request_rate", "mean"]) == (0.5, 1)


def test_what_a_server_does_not_report_is_left_out():
    metrics = {metric for metric, _ in summarise([stream(1, 1, chunks=1)])}
    assert metrics.isdisjoint({"cached_fraction", "tpot", "streams"})


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 40), st.integers(2, 5), st.floats(0, 0.02))
def test_a_slot_changing_hands_is_not_another_stream(slots, turns, read_late):
    starts = [turn + slot / slots / 2 for slot in range(slots) for turn in range(turns)]
    assert streams_at_once([stream(start, start + 1 + read_late) for start in starts]) == slots


def test_the_interval_is_students():
    assert interval([44, 51, 45]) == pytest.approx((46.67, 37.26, 56.07), abs=0.01)


def test_a_ratio_cancels_the_drift_that_interleaved_arms_share():
    slow, fast = (series(values).figure("ttft") for values in ([100, 200, 300], [50, 100, 150]))
    change = ratio(slow, fast)
    assert slow.low < fast.high
    assert (change.low, change.high) == pytest.approx((2, 2))


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("NVIDIA H100 80GB HBM3", "SXM"),
        ("NVIDIA H100 PCIe", "PCIe"),
        ("NVIDIA H100 NVL", "NVL"),
        ("NVIDIA A100-SXM4-80GB", "SXM"),
        ("NVIDIA H100 Special", None),
    ],
)
def test_the_variant_comes_from_the_cards_name(name, variant):
    (card,) = parse_gpus(f"index, name, memory.total [MiB], uuid\n0, {name}, 81559 MiB, GPU-a")
    assert (card.name, card.variant) == (name, variant)


def test_a_card_is_matched_by_whole_words_and_nominal_memory():
    (card,) = parse_gpus("0, NVIDIA H200, 143771 MiB, GPU-a")
    assert card.suits(Hardware(gpus=1, gpu="h200", gpu_memory_gb=141))
    assert not card.suits(Hardware(gpus=1, gpu="H20"))
    assert not card.suits(Hardware(gpus=1, gpu_memory_gb=180))


@pytest.mark.parametrize(
    ("wanted", "name", "is_named"),
    [
        ("RTX 4070", "NVIDIA GeForce RTX 4070 Ti SUPER", False),
        ("RTX 4070 Ti", "NVIDIA GeForce RTX 4070 Ti SUPER", False),
        ("RTX 4090", "RTX 4090 Laptop GPU", False),
        ("RTX 6000", "NVIDIA RTX 6000 Ada Generation", False),
        ("RTX 4070 TI SUPER", "NVIDIA GeForce RTX 4070 Ti SUPER", True),
        ("RTX 6000", "NVIDIA RTX PRO 6000 Blackwell Server Edition", False),
        ("RTX PRO 6000", "NVIDIA RTX PRO 6000 Blackwell Server Edition", True),
        ("RTX 4060TI", "NVIDIA GeForce RTX 4060 Ti", True),
        ("A100", "NVIDIA A100-SXM4-80GB", True),
        ("H100", "NVIDIA H100 PCIe", True),
    ],
)
def test_a_faster_or_slower_edition_is_another_card(wanted, name, is_named):
    assert names_gpu(wanted, name) is is_named


@pytest.mark.parametrize(("allowed", "seen"), [("1", ["1"]), ("GPU-a", ["0"]), ("", [])])
def test_cards_that_are_kept_from_the_worker_are_not_its_own(machine, monkeypatch, allowed, seen):
    machine.install_gpus("0, NVIDIA L4, 23034 MiB, GPU-a1", "1, NVIDIA L4, [N/A], GPU-b2")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", allowed)
    assert [card.index for card in visible_gpus()] == seen


def test_percentiles_interpolate_and_need_only_one_value():
    assert [percentile([40, 10, 30, 20], rank) for rank in (50, 90)] == [25, 37]
    assert percentile([7.0], 99) == 7


def test_a_cards_variant_comes_from_its_name():
    names = ("H200", "H200 NVL", "H800", "H800 PCIe", "A100-SXM4-80GB", "L4")
    cards = parse_gpus("\n".join(f"0, NVIDIA {name}, 1 MiB, GPU-a" for name in names))
    assert [card.variant for card in cards] == ["SXM", "NVL", "SXM", "PCIe", "SXM", None]


def test_an_idle_kind_of_card_is_chosen_before_a_busy_one(machine):
    machine.install_gpus(
        "0, NVIDIA L4, 23034 MiB, GPU-a1, 20000 MiB, 90 %", "1, NVIDIA L40, 46068 MiB, GPU-b2"
    )
    assert [card.index for card in choose_gpus(Hardware(gpus=1))] == ["1"]
