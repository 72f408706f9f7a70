"""One line of a library file: claimflow's own shape, or that of arXiv's Kaggle snapshot."""

import datetime as dt
import json
import re
from email.utils import parsedate_to_datetime
from typing import Any

from claimflow.identifiers import find_ids, is_valid, split_version
from claimflow.records import Paper
from claimflow.sources.paper_versions import withdrawal_notice

Fields = dict[str, Any]


def read_fields(line: bytes) -> Fields:
    """The line's fields, with `id` in its plain spelling. ValueError names what is wrong."""
    try:
        fields = json.loads(line.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg})") from None
    except UnicodeDecodeError:
        raise ValueError("not UTF-8 like the lines before it") from None
    except RecursionError:
        raise ValueError("not valid JSON (nested too deeply)") from None
    if not isinstance(fields, dict):
        raise ValueError("not a JSON object; a library holds one record a line")
    fields.setdefault("abstract", fields.get("summary"))
    for name in ("id", "title", "abstract"):
        if not isinstance(fields.get(name), str):
            raise ValueError(f'the record needs "{name}" as text')
    fields["id"], version = split_version(_plain_id(fields["id"]))
    fields["version"] = _version(fields.get("version") or version or _last_listed(fields))
    return fields


def to_paper(fields: Fields) -> Paper:
    abstract = _text(fields["abstract"])
    comment = _text(fields.get("comment") or fields.get("comments")) or None
    dates = [_date(entry.get("created")) for entry in _listed_versions(fields)] or [None]
    categories = fields.get("categories")
    return Paper(
        id=fields["id"],
        version=fields["version"],
        latest_version=fields["version"],
        title=_text(fields["title"]),
        abstract=abstract,
        authors=_authors(fields),
        published=_date(fields.get("published")) or dates[0],
        updated=_date(fields.get("updated")) or dates[-1],
        categories=categories.split() if isinstance(categories, str) else _texts(categories),
        comment=comment,
        withdrawn=withdrawal_notice(comment, abstract),
    )


def _plain_id(written: str) -> str:
    if is_valid(written):
        return written
    found = find_ids(f"arXiv:{written.strip()}")
    return found[0].key if found else written


def _version(value: object) -> int | None:
    if not value:
        return None
    if match := re.fullmatch(r"v?([0-9]{1,3})(?:\.0)?", str(value).strip().lower()):
        return int(match[1])
    raise ValueError(f'"version" must look like 2 or "v2", not {str(value)[:20]!r}')


def _listed_versions(fields: Fields) -> list[Fields]:
    listed = fields.get("versions")
    if not isinstance(listed, list):
        return []
    return [entry if isinstance(entry, dict) else {"version": entry} for entry in listed]


def _last_listed(fields: Fields) -> object:
    listed = _listed_versions(fields)
    return listed[-1].get("version") if listed else None


def _authors(fields: Fields) -> list[str]:
    parsed, written = fields.get("authors_parsed"), fields.get("authors")
    if isinstance(parsed, list) and parsed:
        return [" ".join(reversed(_texts(name)[:2])) for name in parsed]
    return _texts(re.split(r",|\band\b", written) if isinstance(written, str) else written)


def _date(value: object) -> dt.date | None:
    text = _text(value)
    try:
        if year_first := re.match(r"(\d{4})[-/.年]?(\d\d?+)[-/.月]?(\d\d?)", text):
            return dt.date(*map(int, year_first.groups()))
        return parsedate_to_datetime(text).date()
    except (ValueError, OverflowError):
        return None


def _text(value: object) -> str:
    """A string on one line, without the half surrogates that JSON allows. Empty for other types."""
    if not isinstance(value, str):
        return ""
    return " ".join(value.split()).encode(errors="replace").decode()


def _texts(values: object) -> list[str]:
    return list(filter(None, map(_text, values))) if isinstance(values, list) else []
