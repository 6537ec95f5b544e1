"""Draws a git diff. Rows are highlighted only when they are shown, so a large diff opens fast."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, overload

from roundtable_tui.session.build import changed_files
from roundtable_tui.text import clean, pluralize
from roundtable_tui.tui.drawing.lines import BLANK, Line, add_ink, fit_line, justify_line
from roundtable_tui.wrapping import wrap_text

_GUTTER_WIDTH = 8
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_FILE_START = re.compile(r"^(?=diff --git )", re.MULTILINE)
_HIDDEN_PREFIXES = ("index ", "--- ", "+++ ", "new file mode 100644")
_SIGN_INKS = {"+": "success", "-": "error"}
# By the start of a Pygments token type's name.
_TOKEN_INKS = {
    "Token.Keyword": "primary",
    "Token.Operator.Word": "primary",
    "Token.Literal.String": "option-4",
    "Token.Literal.Number": "option-3",
    "Token.Comment": "muted italic",
    "Token.Name.Function": "option-0",
    "Token.Name.Class": "option-0 bold",
    "Token.Name.Builtin": "option-1",
    "Token.Name.Tag": "option-0",
    "Token.Generic.Heading": "bold",
}

_Tokenizer = Callable[[str], Iterable[tuple[object, str]]]


class _CodeRow(NamedTuple):
    """A row of code that has not been highlighted yet."""

    path: str
    sign: str
    # None where the row continues a wrapped line.
    line_number: int | None
    text: str


class DiffRows(Sequence[Line]):
    """A diff's lines at one width, each highlighted when it is accessed."""

    def __init__(self, diff: str, width: int) -> None:
        self._width = width
        self._rows: list[Line | _CodeRow] = []
        for file_diff in _FILE_START.split(clean(diff)):
            if not file_diff:
                continue
            if self._rows:
                self._rows.append(BLANK)
            self._rows += _file_rows(file_diff, width)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> list[Line]: ...
    def __getitem__(self, index: int | slice) -> Line | list[Line]:
        if isinstance(index, slice):
            return [self[position] for position in range(*index.indices(len(self)))]
        row = self._rows[index]
        if isinstance(row, _CodeRow):
            return _highlight_row(row, self._width)
        return row


@lru_cache(maxsize=4)
def diff_rows(diff: str, width: int) -> DiffRows:
    """Lay out a diff, reusing the layout from one repaint to the next."""
    return DiffRows(diff, width)


def format_diff_size(diff: str) -> str:
    """Format as `2 files · +10 −3`."""
    added, removed = _count_changed_lines(diff)
    return f"{pluralize(len(set(changed_files(diff))), 'file')} · +{added:,} −{removed:,}"


def _count_changed_lines(diff: str) -> tuple[int, int]:
    # Skip each file's header, whose `+++` and `---` lines are not changes.
    hunks = "".join(file_diff.partition("\n@@")[2] for file_diff in _FILE_START.split(diff))
    return hunks.count("\n+"), hunks.count("\n-")


def _file_rows(file_diff: str, width: int) -> Iterator[Line | _CodeRow]:
    header, *lines = file_diff.rstrip("\n").split("\n")
    paths = changed_files(header)
    path = paths[0] if paths else header
    yield _render_file_heading(path, file_diff, width)
    in_hunk = False
    old_number = new_number = 0
    for line in lines:
        if hunk := _HUNK_HEADER.match(line):
            if in_hunk:
                yield (("    ⋮", "muted"),)
            in_hunk = True
            old_number, new_number = int(hunk[1]), int(hunk[2])
        elif in_hunk and line.startswith(("+", "-", " ")):
            sign = line[0]
            yield from _code_rows(path, line, old_number if sign == "-" else new_number, width)
            if sign != "+":
                old_number += 1
            if sign != "-":
                new_number += 1
        elif (line or not in_hunk) and not line.startswith(_HIDDEN_PREFIXES):
            # A remark from git, such as a rename or a missing final newline.
            yield ((" " * _GUTTER_WIDTH + line, "muted italic"),)


def _render_file_heading(path: str, file_diff: str, width: int) -> Line:
    added, removed = _count_changed_lines(file_diff)
    counts = ((f"+{added} ", "success"), (f"−{removed} ", "error" if removed else "muted"))
    return add_ink(justify_line(((f" {path}", "bold"),), counts, width), "on-selection")


def _code_rows(path: str, line: str, line_number: int, width: int) -> Iterator[_CodeRow]:
    sign = line[0]
    first, *rest = wrap_text(line[1:], width - _GUTTER_WIDTH)
    yield _CodeRow(path, sign, line_number, first)
    for text in rest:
        yield _CodeRow(path, sign, None, text)


@lru_cache(maxsize=512)
def _highlight_row(row: _CodeRow, width: int) -> Line:
    sign_ink = _SIGN_INKS.get(row.sign, "")
    gutter = ((f"{row.line_number or '':>5} ", "muted"), (f"{row.sign} ", f"{sign_ink} bold"))
    tokens = _tokenizer_for(row.path)(row.text)
    code = [(text.rstrip("\n"), _token_ink(token)) for token, text in tokens]
    line = fit_line((*gutter, *code), width)
    if sign_ink:
        return add_ink(line, f"tint-{sign_ink}")
    return line


def _token_ink(token: object) -> str:
    name = str(token)
    for prefix, ink in _TOKEN_INKS.items():
        if name.startswith(prefix):
            return ink
    return ""


@lru_cache(maxsize=64)
def _tokenizer_for(path: str) -> _Tokenizer:
    # Imported here because Pygments is slow to load, and most sessions have no diff.
    from rich.syntax import Syntax

    syntax = Syntax("", Syntax.guess_lexer(path))
    tokenize: _Tokenizer = (syntax.lexer or syntax.default_lexer).get_tokens
    return tokenize
