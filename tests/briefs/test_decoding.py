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
        ("延迟降低三成", "utf-16-be"),
    ],
)
def test_a_line_is_enough_to_tell_the_encoding(text, encoding):
    assert decode(text.encode(encoding), "f") == text


def test_a_stray_byte_in_utf8_is_pointed_at():
    with pytest.raises(InputError, match="f: line 2 is not UTF-8"):
        decode("吞吐提升，延迟降低\n".encode() + b"\xff", "f")


def test_a_file_cut_short_is_damaged():
    with pytest.raises(InputError, match="damaged utf-16"):
        decode("text".encode("utf-16")[:-1], "f")


def test_toml_as_windows_saves_it(tmp_path):
    (tmp_path / "s.toml").write_bytes('inbox = "简报"\r\n'.encode("utf-16"))
    assert read_toml(tmp_path / "s.toml") == {"inbox": "简报"}


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="gone: No such file"):
        read_text(tmp_path / "gone")
