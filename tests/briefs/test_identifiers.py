import pytest

from claimflow.identifiers import find_ids, is_valid, split_version


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("arXiv:3001.00001v2", "3001.00001v2"),
        ("见3001.00001号", "3001.00001"),
        ("https://arxiv.org/pdf/3001.00001v1.pdf", "3001.00001v1"),
        ("https://huggingface.co/papers/3001.00001", "3001.00001"),
        ("https://github.com/a/b，3001.00001", "3001.00001"),
        ("https://github.com/a/b2，3001.00001", "3001.00001"),
        ("https://github.com/a/b；3001.00001", "3001.00001"),
        ("doi:10.48550/arXiv.3001.00001", "3001.00001"),
        ("cards/42-3001-00001.md", "3001.00001"),
        ("ａｒＸｉｖ：３００１．００００１", "3001.00001"),
        ("arXiv 1203.0001.", "1203.0001"),
        ("hep-th/9901001v3", "hep-th/9901001v3"),
        ("math.GT/0309001", "math/0309001"),
    ],
)
def test_spellings(text, key):
    assert [(found.key, found.valid) for found in find_ids(text)] == [(key, True)]


@pytest.mark.parametrize(
    "text",
    ["3001.xxxxx", "arXiv:3001.?????", "arXiv:XXXX.XXXXX", "arXiv 3013.00001", "abs/3001.001"],
)
def test_placeholders_and_slips_are_found_and_not_valid(text):
    assert [found.valid for found in find_ids(text)] == [False]


@pytest.mark.parametrize(
    "text",
    [
        "3001.00001 ms",
        "$3001.00001",
        "1210.5 tokens",
        "3001-30010 tokens",
        "https://doi.org/10.1145/3001.00001",
        "1.3001.00001",
    ],
)
def test_other_digits(text):
    assert find_ids(text) == []


def test_validity_follows_the_scheme_of_the_year():
    assert is_valid("1412.0001") and is_valid("1501.00001v3")
    assert not any(map(is_valid, ["1412.00001", "1501.0001", "0612.0001", "1501.00001v0"]))


def test_versions():
    assert split_version("solv-int/9901001v12") == ("solv-int/9901001", 12)
    assert split_version("solv-int/9901001") == ("solv-int/9901001", None)
