import pickle

from claimflow.pipeline.context import RunContext
from claimflow.settings import load_settings


def test_a_context_without_memory_stays_so_in_another_process():
    context = RunContext(load_settings(), remembers=False)
    assert not pickle.loads(pickle.dumps(context)).remembers
