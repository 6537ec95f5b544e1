"""Keeps keys out of a streamed reply, however the stream cuts them up."""

import os
import re
from collections.abc import Iterable

from roundtable_tui.providers.base import Chunk, Text, Thinking

# Anything shorter is a placeholder such as "ollama", and may well be a word of the reply.
_SHORTEST_KEY = 8
_KEY_VARIABLE = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET)$")


def keys_in_environment() -> list[str]:
    """What a library or program that we hand the environment to may use as a key."""
    values = (value.strip() for name, value in os.environ.items() if _KEY_VARIABLE.search(name))
    return [value for value in values if len(value) >= _SHORTEST_KEY]


class StreamMask:
    """Holds back text for as long as it could be the start of a key.

    Only real keys go. Text that is merely shaped like one may be the subject of the debate.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = sorted((k for k in keys if len(k) >= _SHORTEST_KEY), key=len, reverse=True)
        self._held: Text | Thinking = Text("")

    def feed(self, chunks: list[Chunk]) -> list[Chunk]:
        if not self._keys:
            return chunks
        masked: list[Chunk] = []
        for chunk in chunks:
            if not isinstance(chunk, Text | Thinking):
                masked.append(chunk)
                continue
            kind = type(chunk)
            if kind is not type(self._held):
                masked += self.rest()
            text = self._held.text + chunk.text
            for key in self._keys:
                text = text.replace(key, "[redacted]")
            safe = min(_possible_start(key, text) for key in self._keys)
            self._held = kind(text[safe:])
            if safe:
                masked.append(kind(text[:safe]))
        return masked

    def rest(self) -> list[Chunk]:
        """What was held back when the reply ended."""
        held, self._held = self._held, Text("")
        return [held] if held.text else []


def _possible_start(key: str, text: str) -> int:
    """Where the end of the text begins to spell the key, or else the length of the text."""
    at = text.find(key[0], max(0, len(text) - len(key)))
    while at >= 0 and not key.startswith(text[at:]):
        at = text.find(key[0], at + 1)
    return len(text) if at < 0 else at
