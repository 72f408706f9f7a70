from collections import Counter

from claimflow.measure.schedule import Queue, WaitingJob, schedule
from claimflow.settings import Settings
from tests.measure.samples import job

A, B = Queue("a", "workers"), Queue("b", "workers")
HOURS = job().gpu_hours


def decide(waiting, queues=(A,), spent=0, budget=8):
    decisions = schedule(waiting, queues, Counter(), spent, Settings(gpu_hours_per_day=budget))
    return {d.job_id: d.queue.name if d.queue else d.note for d in decisions}


def test_the_riskiest_jobs_get_the_budget():
    waiting = [WaitingJob(risk, job(risk=risk)) for risk in ("low", "high", "medium")]
    decided = decide(waiting, spent=HOURS, budget=3.5 * HOURS)
    assert list(decided) == ["high", "medium", "low"]
    assert decided["high"] == decided["medium"] == "a"
    assert "of today's" in decided["low"]


def test_a_job_larger_than_any_day_says_so_and_blocks_nobody():
    decided = decide(
        [WaitingJob("large", job(hardware={"gpus": 64}, risk="high")), WaitingJob("small", job())],
        budget=1,
    )
    assert "gpu_hours_per_day is only 1" in decided["large"]
    assert decided["small"] == "a"


def test_a_cpu_job_needs_no_budget():
    on_cpu = job({"engine": "llama.cpp"}, hardware={})
    assert decide([WaitingJob("j", on_cpu)], spent=9, budget=0) == {"j": "a"}


def test_jobs_spread_over_the_queues():
    assert decide([WaitingJob("j", job()), WaitingJob("k", job())], [A, B]) == {"j": "a", "k": "b"}


def test_a_job_waits_for_a_worker_with_its_hardware():
    waiting = [WaitingJob("j", job(), {A: "the machine has no GPU"})]
    assert "no worker polls the pool gpu" in decide(waiting, [])["j"]
    assert "queue a: the machine has no GPU" in decide(waiting, [A])["j"]
    assert decide(waiting, [A, B]) == {"j": "b"}
    assert decide(waiting, [Queue("a", "a new worker")]) == {"j": "a"}
