"""Session ids, such as `k3f9b2`."""

import secrets
from hashlib import sha256

from roundtable_tui.errors import InputError
from roundtable_tui.text import clean

# Wider than the ids made here, as an imported session keeps the id in its file.
ID_PATTERN = r"[a-z0-9][a-z0-9_-]{0,31}"

_ID_LENGTH = 6
# No letter that looks like a digit, and no vowel with which to spell a word.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_LETTERS_AND_DIGITS = _LETTERS + "23456789"


def random_id() -> str:
    return _encode_id(secrets.token_bytes(_ID_LENGTH))


def derive_id(seed: str) -> str:
    """Return an id that is always the same for the same seed."""
    return _encode_id(sha256(seed.encode()).digest()[:_ID_LENGTH])


def unknown_session_error(id: str) -> InputError:
    return InputError(f"There is no session '{clean(id)}'. See them with: roundtable sessions list")


def _encode_id(data: bytes) -> str:
    """Turn each byte into one character. The first is always a letter."""
    first = _LETTERS[data[0] % len(_LETTERS)]
    rest = (_LETTERS_AND_DIGITS[byte % len(_LETTERS_AND_DIGITS)] for byte in data[1:])
    return first + "".join(rest)
