import pytest

from claimflow.decoding import decode, read_text, read_toml
from claimflow.errors import InputError


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("吞吐提升", "gbk"),
        ("吞吐提升", "big5"),
        ("快取壓縮使延遲降低 30%", "big5"),
        ("快取壓縮使延遲降低 30%", "gbk"),
        ("⚠️ 缓存压缩 ⭐⭐⭐", "gb18030"),
        ("It’s 2.4× faster – the café’s “best”", "cp1252"),
        ("Latency fell 30%", "utf-16-le"),
        ("BM25 的召回提升 3%", "utf-8"),
        ("\x1b[31m2× faster\x1b[0m", "utf-8"),
    ],
)
def test_a_line_is_enough_to_tell_the_encoding(text, encoding):
    assert decode(text.encode(encoding), "f") == text


def test_a_stray_byte_in_utf8_is_pointed_at():
    with pytest.raises(InputError, match="f: line 2 is not UTF-8"):
        decode("吞吐提升，延迟降低\n".encode() + b"\xff", "f")


def test_a_stray_byte_does_not_make_utf8_pass_for_windows_text():
    with pytest.raises(InputError, match="mixes two encodings"):
        decode(
            "The new engine is 2.4× faster than the old one, and it".encode() + b"\x92s free", "f"
        )


def test_a_huge_toml_file_is_refused_unread(tmp_path):
    with (tmp_path / "sources.toml").open("wb") as file:
        file.truncate(17 * 2**20)
    with pytest.raises(InputError, match="larger than 16 MiB"):
        read_toml(tmp_path / "sources.toml")


def test_a_file_cut_short_is_damaged():
    with pytest.raises(InputError, match="is not UTF-16"):
        decode("text".encode("utf-16")[:-1], "f")


def test_toml_as_windows_saves_it(tmp_path):
    (tmp_path / "s.toml").write_bytes('inbox = "简报"\r\n'.encode("utf-16"))
    assert read_toml(tmp_path / "s.toml") == {"inbox": "简报"}


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="gone: No such file"):
        read_text(tmp_path / "gone")
