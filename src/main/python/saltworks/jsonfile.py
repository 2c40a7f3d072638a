"""Reads JSON as people and their editors save it: with comments and trailing commas."""

from __future__ import annotations

import codecs
import json
import re
from pathlib import Path
from typing import Any

from saltworks.errors import RefusedError

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|(?://|#)[^\n]*|/\*[\s\S]*?\*/|[\u00a0\ufeff]")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise RefusedError(f"There is no file {path}. Check the path.") from None
    except OSError as error:
        raise RefusedError(f"{path} cannot be read ({error.strerror}). Name a file that you may read.") from None


def read_text(path: Path) -> str:
    """The file as strict JSON text, if it is JSON at all."""
    try:
        return _strict(read_bytes(path).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise RefusedError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_job_text(path: Path) -> str:
    """As read_text, for a job's file, which may also be UTF-16 or windows-1252."""
    content = read_bytes(path)
    utf16 = content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    try:
        return _strict(content.decode("utf-16" if utf16 else "utf-8-sig"))
    except UnicodeDecodeError:
        return _strict(content.decode("windows-1252", errors="replace"))


def _strict(text: str) -> str:
    """Every character keeps its line and column."""
    text = re.sub(r"\r\n?", "\n", text)
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text


def read_object(path: Path) -> dict[str, Any]:
    return parse_object(read_text(path), str(path))


def parse_object(text: str, name: str) -> dict[str, Any]:
    """No error quotes a value, since it may be a secret."""

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, member in pairs:
            if found.setdefault(key, member) is not member and found[key] != member:
                raise RefusedError(f'{name}: "{key}" is set twice, to different values. Keep one.')
        return found

    def constant(word: str) -> None:
        raise RefusedError(f"{name}: JSON has no {word}. Write null, or put it in quotes.")

    if not text.strip():
        raise RefusedError(f"{name} is empty. Write a JSON object, at least {{}}.")
    try:
        value = json.loads(text, object_pairs_hook=members, parse_constant=constant)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise RefusedError(f"{name} is not valid JSON at {place}. {_remedy(error)}") from None
    if not isinstance(value, dict):
        raise RefusedError(f'{name} is not a JSON object. Write it as {{"name": value}}.')
    return value


def _remedy(error: json.JSONDecodeError) -> str:
    line = error.doc.split("\n")[error.lineno - 1]
    if re.search(r"\{[{%]", line):
        return "Jinja is not rendered here. Write the value out, or in a profile use ${env:NAME}."
    if error.doc[error.pos : error.pos + 1] in ("'", "\u201c", "\u201d"):
        return "Use straight double quotes."
    if "escape" in error.msg:
        return "Write each backslash twice."
    return "Check the quotes, commas and brackets there."
