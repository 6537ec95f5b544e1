"""A diff as rows. Only those that are looked at are highlighted, so its size hardly matters."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, overload

from roundtable_tui.session.build import changed_files
from roundtable_tui.text import clean, pluralize
from roundtable_tui.tui.drawing.lines import BLANK, Line, add_ink, fit_line, justify_line, wrap_text

_GUTTER = 8
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
_SIDES = {"+": "success", "-": "error"}
_NOISE = ("index ", "--- ", "+++ ", "new file mode 100644")
_TOKENS = {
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


class _Code(NamedTuple):
    path: str
    sign: str
    number: int | None
    text: str


class DiffRows(Sequence[Line]):
    def __init__(self, diff: str, width: int) -> None:
        self._width = width
        files = filter(None, _FILE.split(clean(diff)))
        self._rows = [row for file in files for row in _file(file, width)][1:]

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Line: ...
    @overload
    def __getitem__(self, index: slice) -> list[Line]: ...
    def __getitem__(self, index: int | slice) -> Line | list[Line]:
        if isinstance(index, slice):
            return [self[at] for at in range(*index.indices(len(self)))]
        row = self._rows[index]
        return _highlighted(row, self._width) if isinstance(row, _Code) else row


@lru_cache(maxsize=4)
def diff_rows(diff: str, width: int) -> DiffRows:
    return DiffRows(diff, width)


def format_diff_size(diff: str) -> str:
    """`2 files · +10 −3`"""
    added, removed = _counts(diff)
    return f"{pluralize(len(set(changed_files(diff))), 'file')} · +{added:,} −{removed:,}"


def _counts(diff: str) -> tuple[int, int]:
    hunks = "".join(file.partition("\n@@")[2] for file in _FILE.split(diff))
    return hunks.count("\n+"), hunks.count("\n-")


def _file(diff: str, width: int) -> Iterator[Line | _Code]:
    top, *lines = diff.rstrip("\n").split("\n")
    path = next(iter(changed_files(top)), top)
    added, removed = _counts(diff)
    figures = ((f"+{added} ", "success"), (f"−{removed} ", "error" if removed else "muted"))
    yield BLANK
    yield add_ink(justify_line(((f" {path}", "bold"),), figures, width), "on-selection")
    old = new = -1
    for line in lines:
        sign = line[:1]
        if hunk := _HUNK.match(line):
            if old >= 0:
                yield (("    ⋮", "muted"),)
            old, new = int(hunk[1]), int(hunk[2])
        elif old < 0 or sign not in "+- ":
            if not line.startswith(_NOISE):
                yield ((f"{'':{_GUTTER}}{line}", "muted italic"),)
        elif line:
            number = old if sign == "-" else new
            old, new = old + (sign != "+"), new + (sign != "-")
            for at, text in enumerate(wrap_text(line[1:], width - _GUTTER)):
                yield _Code(path, sign, None if at else number, text)


@lru_cache(maxsize=512)
def _highlighted(code: _Code, width: int) -> Line:
    side = _SIDES.get(code.sign)
    gutter = ((f"{code.number or '':>5} ", "muted"), (f"{code.sign} ", f"{side or ''} bold"))
    words = tuple(
        (text.rstrip("\n"), next((i for t, i in _TOKENS.items() if str(token).startswith(t)), ""))
        for token, text in _lexer(code.path)(code.text)
    )
    return add_ink(fit_line((*gutter, *words), width), f"tint-{side}" if side else "")


@lru_cache(maxsize=64)
def _lexer(path: str) -> Callable[[str], Iterable[tuple[object, str]]]:
    from rich.syntax import Syntax

    syntax = Syntax("", Syntax.guess_lexer(path))
    read: Callable[[str], Iterable[tuple[object, str]]]
    read = (syntax.lexer or syntax.default_lexer).get_tokens
    return read
