from pathlib import Path

import pytest

from claimflow.errors import InputError
from claimflow.measure.job import Job
from claimflow.measure.jobfile import load_factors, read_job_file, with_settings
from claimflow.measure.plan import Plan
from tests.measure.samples import job

EXAMPLES = sorted((Path(__file__).parents[2] / "examples" / "jobs").glob("*.toml"))
HEAD = 'question = "How fast?"\nmodel = "tiny-random"\n'
ARM = '[[arms]]\nengine = "llama.cpp"\n'


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "job.toml").write_text(text)
        return read_job_file(tmp_path / "job.toml", load_factors(tmp_path))

    return read


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_are_jobs(path, home):
    assert len(read_job_file(path, load_factors(home)).job.arms) == 2


def test_the_id_follows_the_experiment_and_not_its_wording(read):
    first = read(HEAD + ARM).id
    assert read(HEAD.replace("fast", "slow") + "restarts = 3\n" + ARM).id == first
    assert read(HEAD + ARM + "slots = 2\n").id != first


@pytest.mark.parametrize("name", ["cache (on)", "缓存（开）"])
def test_an_arm_has_any_name_and_the_id_ignores_it(read, name):
    named = read(f'{HEAD}{ARM}name = "{name}"\n')
    assert (named.job.arms[0].label, named.id) == (name, read(HEAD + ARM).id)


def test_the_examples_keep_the_ids_under_which_they_may_be_stored(home):
    files = [read_job_file(path, load_factors(home)) for path in EXAMPLES]
    assert {"51ecebef2a726834", "8421a36f2779889d"} <= {file.former_id for file in files}


def test_a_users_factor_travels_with_the_job(read, tmp_path):
    (tmp_path / "factors.toml").write_text("""
        [micro_batch]
        title = "micro-batch"
        engines."llama.cpp".any.arguments = ["--ubatch-size", "{level}"]
        [speculative]
        engines."llama.cpp".cache.arguments = ["--spec-type", "ngram-cache"]
    """)
    written = read(
        HEAD + ARM + 'micro_batch = 64\nspeculative = "cache"\n' + ARM + 'speculative = "off"'
    ).job
    sent = Job.model_validate_json(written.model_dump_json(exclude_none=True))
    flags = sent.flags("llama.cpp", sent.arms[0].levels)

    assert flags["micro_batch"].arguments == ["--ubatch-size", "64"]
    assert flags["speculative"].arguments == ["--spec-type", "ngram-cache"]
    assert sent.arms[1].levels == {"speculative": False}
    with pytest.raises(InputError, match="cannot set micro_batch"):
        read(HEAD + ARM + 'micro_batch = "--host"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[concurrency]\ntitle = "c"\nengines = {}', "cannot be the name of a factor"),
        ('[speculative]\nwordings = ["("]', "not a regular expression"),
        ('[speculative]\nengines."llama.cpp".off.arguments = ["--port", "1"]', "is refused"),
    ],
)
def test_a_bad_factor_is_refused(read, tmp_path, text, message):
    (tmp_path / "factors.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read(HEAD + ARM + "speculative = false")


@pytest.mark.parametrize(
    "argument",
    [
        *("--host", "--host=::", "--hos", "--port", "--uds", "--grpc-mode", "--dist-init-addr"),
        *("--trust-remote-code", "--trust_remote_code", "--trust", "--config", "--rpc"),
        *('{"trust_remote_code": true}', "--speculative-config.trust_remote_code"),
    ],
)
def test_no_argument_leaves_loopback_or_trusts_remote_code(argument):
    with pytest.raises(ValueError, match="is refused"):
        job({"engine": "vllm", "arguments": ["--enforce-eager", argument]})


def test_only_a_persons_file_has_arguments():
    own = job({"engine": "vllm", "arguments": ["--dtype", "float32", "-t", "-1", "--tp", "1"]})
    with pytest.raises(ValueError, match="only a person's job file"):
        Plan(id="", topic="", job=own, expectations=[])
    with pytest.raises(InputError, match="cannot be set"):
        with_settings(job(), ["executable=sh"])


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
        (HEAD + ARM.replace("llama.cpp", "vllm"), "only llama.cpp loads"),
        (HEAD + ARM + "gpus = 2", "set as many in"),
        (HEAD + ARM + 'kv_dtype = "fp8"', "llama.cpp cannot set kv_dtype to 'fp8'"),
        (HEAD + ARM + "speculativ = false", "did you mean speculative"),
        (HEAD + "approval = 2\n" + ARM, "approval is not a key"),
        (HEAD + ARM + 'name = "two\\nlines"', "must be one line"),
        (HEAD + ARM.replace("llama.cpp", "endpoint"), "needs a url"),
        (HEAD + ARM + 'model = "--trust-remote-code"', "not start with a dash"),
        (HEAD + ARM + 'model = "a; b"', "repository or path"),
        (HEAD + ARM + "[workload]\nshared_prefix_tokens = 5000", "less than prompt_tokens"),
        (HEAD + 'claims = "one"\n' + ARM, "claims: .* valid list"),
        (HEAD + "arms = 3", "arms: .* valid list"),
        ("question = ", "not valid TOML"),
    ],
    ids=range(22),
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


def test_a_setting_that_the_kind_of_load_ignores_is_refused():
    at_a_rate = job(workload={"arrival_rate": 4})
    with pytest.raises(InputError, match="concurrency has no effect unless you unset arrival_rate"):
        with_settings(at_a_rate, ["concurrency=1,32"])
    with pytest.raises(InputError, match="requests has no effect unless you set an arrival_rate"):
        with_settings(job(), ["requests=50"])
    changed = with_settings(at_a_rate, ["concurrency=1,32", "arrival_rate="])
    assert [load.concurrency for load in changed.workload.loads] == [1, 32]


def test_a_setting_that_would_spoil_the_arms_is_refused():
    arms = [{"engine": "vllm", "name": f"n{n}", "slots": n, "model": "a/b"} for n in (8, 64)]
    with pytest.raises(InputError, match="tells the job's arms apart"):
        with_settings(job(*arms), ["slots=16"])
    with pytest.raises(InputError, match="each arm names its own"):
        with_settings(job(*arms), ["model=c/d"])
