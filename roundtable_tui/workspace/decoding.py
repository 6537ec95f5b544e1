"""Text from bytes in whichever encoding an editor saved them."""

import codecs
import re

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f]")


def decode(raw: bytes, *, is_whole: bool = True) -> str | None:
    """The text, or None if the bytes are not text. A part may end in the middle of a character."""
    for encoding in _likely_encodings(raw):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(raw, final=is_whole)
        except UnicodeDecodeError:
            continue
        return None if _is_binary(text) else text.removeprefix("\ufeff")
    if b"\0" in raw:
        return None
    from charset_normalizer import from_bytes

    guess = from_bytes(raw if is_whole else raw.rpartition(b"\n")[0] or raw).best()
    return None if guess is None or _is_binary(str(guess)) else str(guess)


def _likely_encodings(raw: bytes) -> list[str]:
    for encoding in _MARKED:
        if raw.startswith("\ufeff".encode(encoding)):
            return [encoding]
    for encoding, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if raw[high::2].count(0) > len(raw) / 3 and raw[low::2].count(0) < len(raw) / 50:
            return [encoding]
    # Western text has an accent here and there. Other scripts come in runs, and need a guess.
    return ["utf-8"] if re.search(rb"[\x80-\xff]{5}", raw) else ["utf-8", "cp1252"]


def _is_binary(text: str) -> bool:
    return "\0" in text or len(_CONTROL.findall(text)) > max(2, len(text) / 50)
