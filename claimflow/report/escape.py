"""Escaping a brief's untrusted text, so that it stays text wherever it is shown."""

import html
import re

# Control characters, and the marks that reorder text on a screen.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Spaces alone are kept as they are, since they may be in a file's name.
_BREAK = re.compile(r"(?<!\s)(?=\s*?[\t-\r\x1c-\x1f\x85\u2028\u2029])\s+")
_MARKUP = re.compile(r"[\\`*\[\]|~$@]|(?<![^\W_])_|_(?![^\W_])|^[#+-]|#$|:(?=//)|(?<=www)\.")
_ADDRESS = re.compile(r"((?:https?://|www\.)[\w/.:%#?&=+@~-]*[\w/])", re.ASCII | re.IGNORECASE)
_LOOKALIKES = str.maketrans("<>[]@`", "‹›［］＠'")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def terminal(text: str) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return printable(_BREAK.sub(" ", text).strip())


def markdown(text: str) -> str:
    """The text on one line, escaped for Markdown.

    `<` becomes a named entity: not every renderer honours `\\<`, and Prefect's shows numeric
    references as they are. An address is set as code, since some renderers link it however escaped.
    """
    return "".join(
        f"`{part}`" if index % 2 else html.escape(_MARKUP.sub(r"\\\g<0>", part), quote=False)
        for index, part in enumerate(_ADDRESS.split(terminal(text)))
    )


def chat(text: str) -> str:
    """The text with look-alikes for the signs of links and mentions: chats share no escape."""
    return terminal(text).translate(_LOOKALIKES)


def json_text(document: str) -> str:
    """The JSON with all control characters escaped. JSON itself escapes only the first 32."""
    return _CONTROL.sub(lambda mark: f"\\u{ord(mark[0]):04x}", document)


def spreadsheet(text: str) -> str:
    """The text for a cell, with a leading apostrophe if it would be read as a formula."""
    return printable("'" + text if _FORMULA.match(text) else text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"
