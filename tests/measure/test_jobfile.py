from pathlib import Path

import pytest

from claimflow.errors import InputError
from claimflow.measure.jobfile import read_job_file, with_settings
from tests.measure.samples import job

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "jobs").glob("*.toml"))
HEAD = 'question = "How fast?"\nmodel = "tiny-random"\n'
ARM = '[[arms]]\nengine = "llama.cpp"\n'


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "job.toml").write_text(text)
        return read_job_file(tmp_path / "job.toml")

    return read


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_are_jobs(path):
    assert len(read_job_file(path).job.arms) == 2


def test_the_id_follows_the_experiment_and_not_its_wording(read):
    first = read(HEAD + ARM).id
    assert read(HEAD.replace("fast", "slow") + "restarts = 3\n" + ARM).id == first
    assert read(HEAD + ARM + "slots = 2\n").id != first


def test_a_model_file_is_found_beside_the_job_file(read, tmp_path):
    (tmp_path / "small.gguf").touch()
    written = read(HEAD + ARM + ARM + 'model = "small.gguf"\n').job
    assert list(map(written.model_of, written.arms)) == [
        "tiny-random",
        str(tmp_path / "small.gguf"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEAD + ARM + "prefix_cach = true",
            r"arms\[1\].prefix_cach is not a key; did you mean prefix_cache",
        ),
        (HEAD + ARM.replace("arms", "arm"), "did you mean arms"),
        (HEAD + ARM + "restarts = 5", "belongs at the top"),
        (HEAD + "rounds = 5\n" + ARM, r"belongs in \[workload\]"),
        (HEAD, "arms is missing"),
        ('question = "Q"\n' + ARM, "model is missing"),
        (HEAD + "restarts = 2\n" + ARM, "restarts: .* greater than or equal to 3"),
        (HEAD + ARM + ARM, "two arms are the same"),
        (HEAD + ARM + "state_pool = 8", "llama.cpp has no setting state_pool"),
        (HEAD + ARM.replace("llama.cpp", "vllm"), "vllm needs a GPU"),
        (HEAD + ARM.replace("llama.cpp", "endpoint"), "needs a url"),
        (HEAD + ARM + 'model = "--trust-remote-code"', "not start with a dash"),
        (HEAD + ARM + 'model = "a; b"', "repository or path"),
        (HEAD + ARM + "[workload]\nshared_prefix_tokens = 5000", "less than prompt_tokens"),
        (HEAD + 'claims = "one"\n' + ARM, "claims: .* valid list"),
        (HEAD + "arms = 3", "arms: .* valid list"),
        ("question = ", "not valid TOML"),
    ],
    ids=range(17),
)
def test_a_bad_file_gets_one_line_that_names_the_cause(read, text, message):
    with pytest.raises(InputError, match=f"job.toml: .*{message}") as caught:
        read(text)
    assert "\n" not in str(caught.value)


def test_an_approval_sets_fields_by_name():
    planned = job(
        {"engine": "sglang"},
        {"engine": "sglang", "state_pool": 64},
        hardware={"gpus": 1, "gpu": "A100"},
    )
    settled = with_settings(planned, ["model=org/m", "concurrency=1,32", "gpu=", "state_pool=256"])
    assert (settled.model, settled.workload.concurrency, settled.hardware.gpu) == (
        "org/m",
        [1, 32],
        None,
    )
    assert [arm.state_pool for arm in settled.arms] == [None, 256]


@pytest.mark.parametrize(
    ("setting", "message"),
    [("modle=x", "did you mean model"), ("model", "name=value"), ("rounds=many", "valid integer")],
)
def test_a_bad_setting_is_refused(setting, message):
    with pytest.raises(InputError, match=message):
        with_settings(job(), [setting])
