"""Decode bytes to text, in whichever encoding an editor saved them."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# ASCII is read as UTF-8. Listing it would enable a shortcut in the library that skips Windows-1252
# whenever a short file is also valid in a Chinese, Japanese or Korean encoding.
WESTERN_ENCODINGS = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252")
# Only what editors and shells write. Each rarer code page is one more way to misread a short file.
COMMON_ENCODINGS = (
    *WESTERN_ENCODINGS,
    *("cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8_r"),
    *("cp932", "cp949", "cp950", "gb18030", "euc_jp"),
)
# "Chaos" is the library's score for how garbled a decoding looks, from 0 upwards.
_MAX_CHAOS = 0.5
_SYMBOL_IN_WORD = re.compile(r"[A-Za-z][\xa1-\xbf]+[a-z]")


class DecodedText(NamedTuple):
    """Text and how it was stored: `(bom + text).encode(encoding)` gives the bytes back."""

    text: str
    encoding: str
    # The byte-order mark, or "" if there was none.
    bom: str


def decode_text(raw: bytes, *, encodings: Sequence[str] = COMMON_ENCODINGS) -> DecodedText | None:
    """Decode the bytes in the likeliest of `encodings`, or return None if they are not text."""
    from charset_normalizer import from_bytes  # Imported late, to keep start-up short.

    # Without a threshold, valid UTF-8 stays a candidate however odd its characters are.
    matches = from_bytes(
        raw, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False
    )
    candidates = [each for match in matches for each in (match, *match.submatch)]
    best = min(filter(_is_text, candidates), key=_rank, default=None)
    if best is None:
        return None
    return DecodedText(str(best), _codec_for_writing(best), "\ufeff" if best.bom else "")


def _is_text(match: "CharsetMatch") -> bool:
    text = str(match)
    if "\0" in text:
        return False
    if match.encoding == "utf_8" or match.bom:
        return True
    # Almost any bytes are valid UTF-16, but only real text has spaces or lines when read that way.
    if match.encoding.startswith("utf_16") and " " not in text and "\n" not in text:
        return False
    return match.chaos <= _MAX_CHAOS


def _rank(match: "CharsetMatch") -> tuple[bool, float, bool, bool]:
    # The library's own `best()` misreads some valid UTF-8, and it scores `Us³uga` as `Usługa`.
    has_symbol_in_word = bool(_SYMBOL_IN_WORD.search(str(match)))
    return match.encoding != "utf_8", match.chaos, has_symbol_in_word, match.encoding != "cp1252"


def _codec_for_writing(match: "CharsetMatch") -> str:
    """Name the byte order, as the plain UTF-16 and UTF-32 codecs write the machine's own."""
    if match.encoding in ("utf_16", "utf_32"):
        byte_order = "le" if match.raw.startswith(b"\xff\xfe") else "be"
        return f"{match.encoding}_{byte_order}"
    return match.encoding
