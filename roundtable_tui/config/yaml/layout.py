"""Find where each key, value and comment is in YAML text, so that `edit.py` can change it.

Positions are offsets into the text. Importing this module imports ruamel.yaml, which is slow.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ruamel.yaml import YAML
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node, SequenceNode
from ruamel.yaml.tokens import ScalarToken

from roundtable_tui.config.yaml.parse import normalize_key

_COMMENT = re.compile(r"#.*")
_COLON = re.compile(r"\s*:")
_NULL_TAG = "tag:yaml.org,2002:null"


class Layout:
    """One parsed text, which must end with a newline. Raises ruamel's `YAMLError` if invalid."""

    def __init__(self, text: str) -> None:
        self._text = text
        # Tabs become spaces one for one, so that JSON parses and every offset still holds.
        untabbed = text.replace("\t", " ")
        root_node = _make_parser().compose(untabbed)
        self.root = None if root_node is None else Entry(self, None, root_node)
        # With the scalars masked, a `#` can only start a comment.
        masked = _mask_scalars(untabbed)
        self._comments = [match.span() for match in _COMMENT.finditer(masked)]
        # The text with its scalars masked and its comments blanked, to search for punctuation.
        self.skeleton = _COMMENT.sub(lambda match: " " * len(match[0]), masked)

    def line_start(self, offset: int) -> int:
        return self._text.rfind("\n", 0, offset) + 1

    def next_line_start(self, offset: int) -> int:
        return self._text.find("\n", offset) + 1 or len(self._text)

    def comments_between(self, start: int, end: int) -> list[str]:
        spans = [(first, last) for first, last in self._comments if start <= first < end]
        return [self._text[first:last].rstrip() for first, last in spans]


@dataclass(frozen=True)
class Entry:
    """A key with its value. A list item and the root have a value but no key."""

    layout: Layout
    key: Node | None
    value: Node

    @cached_property
    def children(self) -> list["Entry"]:
        if isinstance(self.value, MappingNode):
            return [Entry(self.layout, key, value) for key, value in self.value.value]
        if isinstance(self.value, SequenceNode):
            return [Entry(self.layout, None, item) for item in self.value.value]
        return []

    def find_child(self, key: str) -> "Entry | None":
        """Return the entry under this key, however the key is spelt."""
        for child in self.children:
            if child.key and normalize_key(str(child.key.value)) == normalize_key(key):
                return child
        return None

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, MappingNode)

    @property
    def is_block(self) -> bool:
        """Whether the value is an indented mapping or list, and not `{…}`, `[…]` or a scalar."""
        return isinstance(self.value, CollectionNode) and not self.value.flow_style

    @property
    def is_null(self) -> bool:
        return self.value.tag == _NULL_TAG

    @property
    def is_empty(self) -> bool:
        """Whether nothing at all is written for the value."""
        return bool(self.value.start_mark.index == self.value.end_mark.index)

    @property
    def value_span(self) -> tuple[int, int]:
        """The value's start and end, without the comments and blank lines that follow it."""
        skeleton = self.layout.skeleton
        if self.key and self.is_empty:
            # ruamel.yaml places an empty value after the next token, so find the colon instead.
            colon = _COLON.match(skeleton, self.key.end_mark.index)
            offset = colon.end() if colon else self.key.end_mark.index
            return offset, offset
        start = self.value.start_mark.index
        return start, start + len(skeleton[start : self.value.end_mark.index].rstrip())

    @property
    def start(self) -> int:
        """The start of the entry's first line."""
        first_node = self.key or self.value
        return self.layout.line_start(first_node.start_mark.index)

    @property
    def first_line_end(self) -> int:
        return self.layout.next_line_start(self.start)

    @property
    def end(self) -> int:
        """The start of the line after the entry's last."""
        # An alias has the position of its anchor, which is further up.
        return self.layout.next_line_start(max(self.start, self.value_span[1]))

    @property
    def indent(self) -> int:
        first_line = self.layout.skeleton[self.start : self.first_line_end]
        return len(first_line) - len(first_line.lstrip(" "))


def _make_parser() -> YAML:
    parser = YAML(typ="safe", pure=True)
    # The reader accepts a redefined anchor, so it needs no warning here.
    parser.composer.warn_double_anchors = False
    return parser


def _mask_scalars(text: str) -> str:
    """Replace every visible character of every scalar with `x`."""
    characters = list(text)
    for token in _make_parser().scan(text):
        if isinstance(token, ScalarToken):
            span = slice(token.start_mark.index, token.end_mark.index)
            characters[span] = re.sub(r"\S", "x", text[span])
    return "".join(characters)
