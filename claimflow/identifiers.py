"""Finds arXiv ids in any spelling, and recognises addresses and file names."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

_ARCHIVES = (
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas"
    "|cond-mat|cs|dg-ga|funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math-ph|math|mtrl-th|nlin"
    "|nucl-ex|nucl-th|patt-sol|physics|plasm-ph|q-alg|q-bio|quant-ph|solv-int|supr-con"
)
_MONTH = r"[0-9]{2}(?:0[1-9]|1[0-2])"
_VERSION = r"(?:v(?P<version>[1-9][0-9]{0,2}))?"
_BLANK = r"[x?*_#]"

_KEY = re.compile(
    rf"(?P<month>{_MONTH})\.(?P<serial>[0-9]{{4,5}})|(?:{_ARCHIVES})/{_MONTH}[0-9]{{3}}"
)

# What, standing just before them, says that some digits are meant as an id.
_ANNOUNCED = re.compile(
    r"(?:arxiv[\s:.#*_\[(]{0,6}(?:(?:id|no|preprint|号|编号)[\s:.*_\[(]{0,6})?"
    r"|/(?:abs|pdf|html|papers?|overview)/|\babs/|\[\[)$",
    re.IGNORECASE,
)
AFTER_SCHEME = r"(?:[^\s<>\"'()\[\]|,;\u2000-\uffff]|\([\w%-]{1,80}\)|[,;](?=[a-z0-9]))++"
ADDRESS = re.compile(f"https?://{AFTER_SCHEME}", re.I | re.A)
_TRACKING = re.compile(r"utm_.*|ref|ref_src|spm|fbclid|gclid")
NOTE_SUFFIXES = (".md", ".markdown", ".txt")
NOTE_SUFFIX = "|".join(map(re.escape, NOTE_SUFFIXES))
FILE_NAME = re.compile(
    r"(?<![\w./{}-])(?=[\w/{}-]*+\.)[\w./{}-]{1,200}"
    rf"(?:{NOTE_SUFFIX}|\.(?:pdf|docx|html?|jsonl?|csv|py|ya?ml|toml|png|jpe?g))\b",
    re.ASCII,
)
_IN_ADDRESS = re.compile(r"https?://([^/\s]+)/[^\s()<>\[\]|\u2e80-\uffff]*$", re.IGNORECASE)
_PAPER_HOSTS = re.compile(r"xiv|huggingface|hf\.co|papers|semanticscholar", re.IGNORECASE)
# Few of the units, since prose goes on after an id with such words as `points`, 位 and 天.
_UNIT_AFTER = re.compile(
    r"[%×倍秒元]|\s?[毫微]秒|(?:x|\s?(?:ms|(?:[a-z]+/)?s|[kmgt]i?b|tok(?:en)?s?))(?![a-z-])", re.I
)
LIKE_AN_ID = rf"\d{{4}}\.(?:\d{{4,5}}+|x{{4,5}})(?:v\d+)?(?!(?i:{_UNIT_AFTER.pattern}))"
"""The pattern of digits that are taken for no number, whether or not they are a sound id."""
CODE_HOSTS = r"github\.com|gitlab\.com|gitee\.com|huggingface\.co"
JOURNAL = re.compile(r"doi\.org|openreview\.net|aclanthology\.org|usenix\.org|/doi/")
CHAT_ROUTE = "/chat/completions"
_YEAR_AND_MONTH = re.compile(r"20[0-9]{2}\.(?:0[1-9]|1[0-2])")
_CITED = "\ufffc"
_IN_BRACKETS = r"[^()\[\]（）]{0,200}"
_CITES = rf"{_CITED}|{NOTE_SUFFIX}|(?i:arxiv)"
_CITATION = re.compile(rf" ?(?:[(\[（]{_IN_BRACKETS}(?:{_CITES}){_IN_BRACKETS}[)\]）]|{_CITED})")
_LOOK_BACK = 120

_SPELLINGS = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "blank": rf"(?<![0-9a-z])(?:[0-9]{{2}}(?:[0-9]{{2}}|xx)|xxxx|yymm)\."
            rf"(?:[0-9]{{0,4}}{_BLANK}{{2,5}}|[0-9]{{4}}[x?]|n{{4,5}}|tbd|tba|todo)(?![0-9a-z])",
            "dotted": r"(?<![0-9])(?<![0-9][.,])[0-9]{4}\.[0-9]{2,7}(?![0-9]|\.[0-9])",
            "dashed": r"(?<![0-9])[0-9]{4}[-_][0-9]{5}(?![0-9])",
            "old": rf"(?<![a-z-])(?:{_ARCHIVES})(?:\.[a-z]{{2}})?/[0-9]{{7}}(?![0-9])",
        }.items()
    ).join((r"(?=[0-9xy]|(?<![a-z-])[a-z.-]++/)(?:", ")" + _VERSION)),
    re.IGNORECASE,
)
# A wide comma or semicolon stays, since a narrow one can be part of an address or a number.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；"}
_NARROW |= {0xA0: 0x20, 0x3000: 0x20}


class FoundId(NamedTuple):
    """An id in a text. `key` has the version, if any. A placeholder or a slip is not `valid`."""

    key: str
    start: int
    end: int
    valid: bool


def is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


@lru_cache(maxsize=4096)
def page_key(url: str) -> str:
    """The address that others share if they differ only in ways that do not change the page."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    query = urlencode([pair for pair in pairs if not _TRACKING.fullmatch(pair[0])])
    path = unquote(parts.path, errors="backslashreplace").removesuffix("/index.html").rstrip("/")
    route = unquote(parts.fragment).strip("!/") if parts.fragment.startswith(("/", "!")) else ""
    host = parts.netloc.lower().removeprefix("www.")
    return urlunsplit(("https", host, path, query, route))


def work_of(source: str) -> str:
    """What all versions of a paper share, and all spellings of a page's address."""
    return page_key(source) if is_address(source) else split_version(source)[0]


def api_address(address: str, route: str = "") -> str:
    """An OpenAI-style route, from a bare host, a base such as `/v1`, or the chat route."""
    parts = urlsplit(address)
    base = parts.path.rstrip("/").removesuffix(CHAT_ROUTE) if parts.path.strip("/") else "/v1"
    return parts._replace(path=base + route).geturl()


def without_addresses(text: str) -> str:
    """The text with spaces in place of each address, so that offsets are kept."""
    return ADDRESS.sub(lambda address: " " * len(address[0]), text)


def without_paths(text: str) -> str:
    """The text with one space in place of each address and each file name."""
    return FILE_NAME.sub(" ", ADDRESS.sub(" ", text))


def without_citations(text: str, fill: str = "") -> str:
    """The text without its ids and addresses, and the brackets that hold one or a note's name."""
    text = ADDRESS.sub(_CITED, text)
    for found in reversed(find_ids(text)):
        text = _ANNOUNCED.sub("", text[: found.start]) + _CITED + text[found.end :]
    return _CITATION.sub(fill, text)


def split_version(key: str) -> tuple[str, int | None]:
    """The bare id and the version, if any: `2106.09685v2` gives `("2106.09685", 2)`."""
    match = "v" in key and re.fullmatch(r"(.*[0-9])v([0-9]{1,3})", key)
    return (match[1], int(match[2])) if match else (key, None)


def is_valid(key: str) -> bool:
    """Whether arXiv could have given this id, with or without a version."""
    paper, version = split_version(key)
    match = _KEY.fullmatch(paper)
    if not match or version == 0:
        return False
    if not match["month"]:
        return True
    # The scheme began in April 2007, and its serial grew to five digits in 2015.
    return match["month"] >= "0704" and len(match["serial"]) == (4 if paper < "15" else 5)


def find_ids(text: str) -> list[FoundId]:
    """The ids in prose, addresses, DOIs, file names and card numbers, in order."""
    narrow = text.translate(_NARROW)
    found = (_read(match, narrow) for match in _SPELLINGS.finditer(narrow))
    return [spelling for spelling in found if spelling]


def _read(match: re.Match[str], text: str) -> FoundId | None:
    before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
    announced = bool(_ANNOUNCED.search(before[-24:]))
    address = _IN_ADDRESS.search(before)
    if (address and not _PAPER_HOSTS.search(address[0])) or _YEAR_AND_MONTH.fullmatch(match[0]):
        return None
    key = _key(match)
    valid = is_valid(key)
    if not announced and not _stands_alone(match, text, valid):
        return None
    return FoundId(key, match.start(), match.end(), valid)


def _key(match: re.Match[str]) -> str:
    version = f"v{match['version']}" if match["version"] else ""
    if match["old"]:
        return re.sub(r"\.[a-z]{2}/", "/", match["old"].lower()) + version
    if match["dashed"]:
        return re.sub("[-_]", ".", match["dashed"]) + version
    return (match["blank"] or match["dotted"]).lower() + version


def _stands_alone(match: re.Match[str], text: str, valid: bool) -> bool:
    """Whether digits that nothing announces are still an id, and not a decimal or a range."""
    if match["blank"]:
        return bool(re.match(rf"{_MONTH}\.(?:[0-9]{{0,3}}[x?]{{2}}|tbd)", match["blank"].lower()))
    if not valid or _UNIT_AFTER.match(text, match.end()):
        return False
    previous = text[match.start() - 1 : match.start()]
    if match["dashed"]:
        return previous in ("-", "_", "/") or text.startswith(".", match.end())
    return not previous or unicodedata.category(previous) != "Sc"  # a currency's sign
