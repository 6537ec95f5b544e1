"""Decode bytes to text, in whichever encoding an editor saved them."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

WESTERN_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# Only what editors and shells write. Each rarer code page is one more way to misread a short file.
COMMON_ENCODINGS = (
    *WESTERN_ENCODINGS,
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "cp949", "big5", "gb18030", "euc-jp"),
)
# Terminal logs are full of bells, backspaces and escapes, which chardet takes for binary data.
_TERMINAL_CONTROLS_TO_SPACES = bytes.maketrans(b"\a\b\x1b", b"   ")


class DecodedText(NamedTuple):
    text: str
    # A Python codec. Encoding the text with it restores the byte-order mark, if there was one.
    encoding: str

    @property
    def is_utf8(self) -> bool:
        return self.encoding in ("utf-8", "utf-8-sig")


def decode_text(raw: bytes, *, encodings: Sequence[str] = COMMON_ENCODINGS) -> DecodedText | None:
    """Decode the bytes in the likeliest of `encodings`, or return None if they are not text."""
    import chardet  # Imported late, to keep start-up short.

    detected = chardet.detect(
        raw.translate(_TERMINAL_CONTROLS_TO_SPACES),
        max_bytes=len(raw) + 1,
        include_encodings=encodings,
        no_match_encoding=None,
    )["encoding"]
    if detected is None:
        return None
    # Text that is added to an ASCII file is written as UTF-8.
    encoding = "utf-8" if detected == "ascii" else codecs.lookup(detected).name
    return DecodedText(raw.decode(encoding, errors="replace"), encoding)
