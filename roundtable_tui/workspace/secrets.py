"""Recognise secrets by file name, by shape and by value, and mask them in text."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

REDACTED = "[redacted]"
# Anything shorter is a placeholder such as "ollama", and may well be an ordinary word.
MIN_KEY_LENGTH = 8
_KEY_VARIABLE_NAME = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET)$")

_SECRET_FOLDERS = {".ssh", ".gnupg", ".aws", ".azure", ".kube", ".git"}
_SECRET_FILE_GLOBS = """
    .env .env.* .env-* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials
    .dockercfg kubeconfig id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.ppk *.p12 *.pfx *.jks
    *.keystore *.kdbx *.tfvars *.tfstate *.tfstate.* client_secret*.json service?account*.json
"""
_CREDENTIALS_FILE = re.compile(r"\.?(secrets?|credentials)(\.(json|ya?ml|toml|ini|txt|xml|csv))?")
_TEMPLATE_SUFFIXES = (".example", ".sample", ".template")

_KEY_PREFIX = r"""(?: sk- | [sr]k_live_ | AIza | hf_ | gsk_ | gh[pousr]_ | github_pat_ | glpat-
    | xai- | xox[abprs]- | npm_ )"""
_SECRET_LABEL = r"(?i:secret|token|password|passwd|(?:api|access|secret)[_-]?key)"
_KEY_CHARACTER = r"[\w+/-]"
# A real key has digits among its letters, which tells it from a placeholder or a long name.
_LOOKS_RANDOM = rf"(?={_KEY_CHARACTER}{{0,80}}\d)(?={_KEY_CHARACTER}{{0,80}}[A-Za-z])"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.ASCII | re.DOTALL)


# In every pattern, the group `secret` spans the whole secret and none of the text that labels it.
_SECRET_PATTERNS = (
    # A private key, to its END line. If that is missing, to the end of its base64 lines.
    _compile(r"""(?P<secret> -----BEGIN\ [A-Z ]{0,30}PRIVATE\ KEY (?:\ BLOCK)? -*+
        (?: (?:(?!-----).)*+ -----END\ [A-Z ]+ -* | (?:\s+[\w+/=]{16,})* ) )"""),
    # A key with its vendor's prefix.
    _compile(rf"\b (?P<secret> {_KEY_PREFIX} {_LOOKS_RANDOM} {_KEY_CHARACTER}{{24,}} )"),
    # An AWS access key id.
    _compile(r"\b (?P<secret> (?:AKIA|ASIA)[A-Z0-9]{16} ) \b"),
    # An assignment, such as `password: ...`, unless the value is a call or an attribute.
    _compile(rf"""{_SECRET_LABEL} ["']? \ {{0,8}} [:=] \ {{0,8}} ["']?
        (?P<secret> {_LOOKS_RANDOM} {_KEY_CHARACTER}{{20,200}} ) (?![\w(.])"""),
    # The password in a URL.
    _compile(rf"://[^\s:/@]{{1,64}}: (?P<secret> {_LOOKS_RANDOM} {_KEY_CHARACTER}{{10,128}} ) @"),
)
# These also match placeholders and prose, such as "Bearer authentication". That costs little in
# an error message, but is no reason to withhold a file.
_POSSIBLE_SECRET_PATTERNS = (
    _compile(r"[Bb]earer\ (?P<secret> [\w.~+/=-]{12,} )"),
    _compile(r"""[?&]key= (?P<secret> [^\s&"']+ )"""),
    # A key that a provider echoes with its middle starred out, or one that has no digit.
    _compile(r"\b (?P<secret> (?:sk-|AIza|xai-) [\w*-]{16,} )"),
    _compile(rf"\b (?P<secret> {_KEY_PREFIX} [A-Za-z0-9]{{20,}} )"),
)


def has_secret_name(path: Path) -> bool:
    """Return whether a file's name, or a folder that it lies in, suggests that it holds secrets."""
    name = path.name.lower()
    if not _SECRET_FOLDERS.isdisjoint(path.parts):
        return True
    if name.endswith(_TEMPLATE_SUFFIXES):
        return False
    # A folder named `credentials` is just as often source code.
    if name == "credentials" and os.path.isdir(path):  # noqa: PTH112
        return False
    if _CREDENTIALS_FILE.fullmatch(name):
        return True
    return any(fnmatchcase(name, glob) for glob in _SECRET_FILE_GLOBS.split())


def contains_secret(text: str) -> bool:
    return any(pattern.search(text) for pattern in _SECRET_PATTERNS)


def keys_in_environment() -> list[str]:
    """Return the values that a library or program may take from our environment as a key."""
    values = [
        value.strip() for name, value in os.environ.items() if _KEY_VARIABLE_NAME.search(name)
    ]
    return [value for value in values if len(value) >= MIN_KEY_LENGTH]


def mask_known_secrets(text: str, secrets: Iterable[str]) -> str:
    """Mask these exact values, and leave the rest of the text as it is."""
    # Longest first, as one secret may contain another.
    for secret in sorted(secrets, key=len, reverse=True):
        if secret:
            text = text.replace(secret, REDACTED)
    return text


def mask_secrets(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask these exact values, and anything that might be a secret by its shape."""
    text = mask_known_secrets(text, secrets)
    patterns = (*_SECRET_PATTERNS, *_POSSIBLE_SECRET_PATTERNS)
    spans = [match.span("secret") for pattern in patterns for match in pattern.finditer(text)]
    return _mask_spans(text, spans)


def _mask_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Replace each span with one mask, merging those that overlap."""
    pieces = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join(pieces) + text[position:]
