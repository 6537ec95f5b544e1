"""Takes a reply apart: the model's thinking, its prose, and the blocks that it wrote for us.

Every scan is one pass over the text, so a hostile reply costs no more than a long one.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from roundtable_tui.replies.errors import UnreadableReply as UnreadableReply
from roundtable_tui.text import clean

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# A tag inside a JSON string or a code span is talk about a tag, so those are matched to skip them.
_THINK_TAG = re.compile(
    rf"[:\[,] {{0,4}}{_STRING}|(?<!`)`[^`\n]++`(?!`)"
    r"|<(?P<closes>/?)(?P<tag>think|thinking|thought|reasoning)>",
    re.IGNORECASE,
)
_FENCE = re.compile(r"(?P<mark>```++|~~~++)[ \t]*+(?P<language>[\w+-]*+)")
_OWN_LANGUAGES = {"", "json", "jsonc", "json5", "markdown", "md", "text"}
_BRACE = re.compile(r'\\.|[{}"]', re.DOTALL)
# The slips that models make in JSON: Python's quotes and words, comments, trailing commas.
_JSON_SLIP = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"?)|'(?P<quoted>(?:[^'\\]|\\.)*+)'?"""
    r"|\b(?P<word>None|True|False)\b|//[^\n]*+|,\s*+(?=[}\]])",
    re.DOTALL,
)
# Words that present an object as the seat's own, where it does not stand on its own line.
_LEAD_IN = re.compile(
    r"\W*(?:here(?: is|'s) )?(?:my |the )?(?:final )?(?:vote|ballot|answer|json|block)(?: is)?\W+",
    re.IGNORECASE,
)
# A line that introduces somebody else's words.
_REPORTING = re.compile(
    r"(?!.*\bmy\b).*\b(?:says?|said|wrote|writes|contains?|reads|quotes?|voted|replied)\b.{0,20}:",
    re.IGNORECASE,
)
# The start of a block that is meant for the program, even if only its first letters have come.
_OWN_BLOCK = re.compile(
    r'(?:```(?:json)?|^(?=\{))\s{0,8}(?:\{\s{0,8}(?:"(?:vote|options|questions|response|accepted|'
    r'summary|reasoning|text|scores)"|"?\w{0,12}\Z)|(?<=json)\s{0,8}\Z)',
    re.IGNORECASE | re.MULTILINE,
)
_SPOKEN_FIELD = re.compile(
    r'"(?:reasoning|text|title|description|summary)"\s{0,4}:\s{0,4}"((?:[^"\\]|\\.)*+)', re.DOTALL
)


@dataclass(frozen=True, slots=True)
class Block:
    """A JSON object that the seat wrote in its own voice."""

    start: int
    source: str

    def mentions(self, *keys: str) -> bool:
        return bool(re.search(rf"""["']({"|".join(keys)})["']\s*+:""", self.source, re.IGNORECASE))

    def fields(self) -> dict[str, Any]:
        mended = _JSON_SLIP.sub(_mend, self.source)
        try:
            fields: dict[str, Any] = json.loads(mended, strict=False, object_pairs_hook=_by_key)
        except (ValueError, RecursionError) as error:
            raise UnreadableReply("its block is not valid JSON") from error
        return fields


def _mend(slip: re.Match[str]) -> str:
    if slip["quoted"] is not None:
        return json.dumps(slip["quoted"].replace("\\'", "'"))
    return slip["string"] or (slip["word"] or "").lower().replace("none", "null")


def _by_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key.strip().lower(), value) != value:
            raise ValueError(f"two values for {key}")
    return fields


def strip_thinking(reply: str) -> str:
    """The reply without `<think>` spans.

    One that opens a line and is never closed runs to the end; within a line it is only mentioned.
    """
    kept: list[str] = []
    start, thinking = 0, False
    for match in _THINK_TAG.finditer(reply):
        if not match["tag"]:
            continue
        if match["closes"]:
            if not thinking:
                # Some chat templates open the span themselves, so all before it was thought.
                kept.clear()
            start, thinking = match.end(), False
        elif not thinking:
            kept.append(reply[start : match.start()])
            start, thinking = match.start(), True
    if thinking and kept[-1].rpartition("\n")[2].strip():
        return "\n".join(kept) + reply[start:]
    return "\n".join(kept if thinking else [*kept, reply[start:]])


def own_words(reply: str) -> str:
    """What the seat says itself: no thinking, quotations, code samples or fence marks."""
    lines: list[str] = []
    mark, is_sample, before = "", False, ""
    for line in strip_thinking(reply.lstrip("\ufeff")).split("\n"):
        stripped = line.strip()
        if not mark and stripped.startswith(">"):
            continue
        fence = _FENCE.match(stripped)
        if not mark and not fence and stripped.lower().endswith("```json"):
            lines.append(stripped[:-7])
            mark, is_sample = "```", False
            continue
        if not mark and fence:
            is_quoted = bool(_REPORTING.fullmatch(before[-80:]))
            mark = fence["mark"]
            is_sample = is_quoted or fence["language"].lower() not in _OWN_LANGUAGES
            line = stripped = stripped[fence.end() :]
        keep, before = not is_sample, stripped or before
        if mark and stripped.endswith(mark):
            line, mark, is_sample = stripped.rstrip(mark[0]), "", False
        if keep:
            lines.append(line)
    return "\n".join(lines)


def blocks(words: str) -> Iterator[Block]:
    """The objects that stand on lines of their own. One inside a sentence is only mentioned."""
    offset = skip_to = 0
    in_list = False
    for line in words.split("\n"):
        brace = line.find("{")
        lead = line[:brace].strip()
        if offset >= skip_to and brace >= 0 and (not lead or _is_lead_in(lead)):
            start = offset + brace
            skip_to = _object_end(words, start)
            line_end = words.find("\n", skip_to)
            rest = words[skip_to : line_end if line_end >= 0 else None]
            if not in_list and not rest.strip(" \t.`"):
                yield Block(start, words[start:skip_to])
        if line.strip():
            in_list = line.strip() == "[" or (in_list and not line.strip().startswith("]"))
        offset += len(line) + 1


def _is_lead_in(text: str) -> bool:
    return text.lower().endswith("```json") or (len(text) < 60 and bool(_LEAD_IN.fullmatch(text)))


def _object_end(text: str, start: int) -> int:
    depth, in_string = 0, False
    for token in _BRACE.finditer(text, start):
        if token[0] == '"':
            in_string = not in_string
        elif not in_string and token[0] in "{}":
            depth += 1 if token[0] == "{" else -1
            if depth == 0:
                return token.end()
    return len(text)


def last_block(words: str, *keys: str) -> Block | None:
    """The last block with one of these keys. A broken one counts: an earlier one was superseded."""
    for block in reversed(list(blocks(words))):
        if block.mentions(*keys):
            try:
                if not block.fields().keys() & set(keys):
                    continue
            except UnreadableReply:
                pass
            return block
    return None


def extract_prose(reply: str) -> str:
    """The part of a reply that is for people. It may be given a reply that is still arriving."""
    text = strip_thinking(reply).strip()
    starts = [match.start() for match in _OWN_BLOCK.finditer(text)]
    if not starts:
        return text
    start = max(starts, key=lambda start: (text.startswith("`", start), start))
    after = text[start + 3 :].partition("\n```")[2]
    return "\n\n".join(filter(None, (text[:start].strip(), after.strip())))


def extract_preview(reply: str) -> str:
    """The prose; or, from a reply that is only a block, the words that the block holds so far."""
    return extract_prose(reply) or "\n".join(map(_unescape, _SPOKEN_FIELD.findall(reply)))


def _unescape(field: str) -> str:
    try:
        return clean(json.loads(f'"{field}"', strict=False))
    except ValueError:
        return field
