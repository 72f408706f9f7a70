import pytest

from tests.flags.desk import GitHubServer, release

QUILLON = [
    (
        "v1.2.0",
        "2030-06-01",
        "* Add the Deadline-Aware Scheduler (#12)\n## Roadmap\n* Lattice routing",
    ),
    (
        "v1.3.0",
        "2030-09-01",
        "* Support paged attention\n* Speculative decoding\n* Faster tokenizer",
    ),
    ("v1.4.0", "2031-01-10", "* Lattice routing for large pools\n* Paged attention for encoders"),
    release("v1.4.1rc1", "2031-01-20", "* Docs", prerelease=True),
    ("v1.4.1", "2031-02-01", "* Fix a memory leak in the LoRA loader\n* Fix typo in README"),
    ("v1.5.0", "2031-03-01", "* Improve the deadline-aware scheduler\n* Add warm standby replicas"),
    release("v9.0.0", "2031-03-02", draft=True),
]


@pytest.fixture
def github(monkeypatch, tmp_path):
    """A GitHub that holds Quillon, which a products file names."""
    products = tmp_path / "products.toml"
    products.write_text(
        '[products.Quillon]\nrepository = "example-lab/quillon"\naliases = ["羽刃"]\n', "utf-8"
    )
    with GitHubServer() as server:
        server.add("example-lab/quillon", QUILLON, tags=["v1.5.1rc0", "router-v7.0.0", "nightly"])
        monkeypatch.setenv("CLAIMFLOW_GITHUB_API_URL", server.url)
        monkeypatch.setenv("CLAIMFLOW_PRODUCTS", str(products))
        monkeypatch.setenv("CLAIMFLOW_HTTP_RETRIES", "0")
        yield server
