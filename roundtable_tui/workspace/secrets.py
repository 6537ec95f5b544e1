"""Files that must never be sent to a model, known by their name or by what they hold."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

_FOLDERS = {".ssh", ".gnupg", ".aws", ".azure", ".kube", ".git"}
_NAMES = """
    .env .env.* .env-* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials
    .dockercfg kubeconfig id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.ppk *.p12 *.pfx *.jks
    *.keystore *.kdbx *.tfvars *.tfstate *.tfstate.* client_secret*.json service?account*.json
"""
_STORE_OF_SECRETS = re.compile(r"\.?(secrets?|credentials)(\.(json|ya?ml|toml|ini|txt|xml|csv))?")
_TEMPLATES = (".example", ".sample", ".template")

# A real key has digits among its letters, which tells it from a placeholder or a long name.
_RANDOM = r"(?=[\w+/-]{0,80}\d)(?=[\w+/-]{0,80}[A-Za-z])[\w+/-]"
_CONTENT = re.compile(
    rf"""
      -----BEGIN\ [A-Z ]{{0,30}}PRIVATE\ KEY
    | \b(?: sk- | [sr]k_live_ | AIza | hf_ | gsk_ | gh[pousr]_ | github_pat_ | glpat- | xai-
          | xox[abprs]- | npm_ ) {_RANDOM}{{24}}
    | \b(?:AKIA|ASIA)[A-Z0-9]{{16}}\b
    | (?i:secret|token|password|passwd|(?:api|access|secret)[_-]?key) ["']? \ {{0,8}}[:=]\ {{0,8}}
        ["']? {_RANDOM}{{20,200}} (?![\w(.])
    | ://[^\s:/@]{{1,64}}: {_RANDOM}{{10,128}} @
    """,
    re.VERBOSE | re.ASCII,
)


def has_secret_name(path: Path) -> bool:
    name = path.name.lower()
    if not _FOLDERS.isdisjoint(path.parts):
        return True
    if name.endswith(_TEMPLATES):
        return False
    # A folder named `credentials` is as often source code.
    if _STORE_OF_SECRETS.fullmatch(name):
        return not (name == "credentials" and os.path.isdir(path))  # noqa: PTH112
    return any(fnmatchcase(name, pattern) for pattern in _NAMES.split())


def holds_secret(text: str) -> bool:
    return _CONTENT.search(text) is not None
