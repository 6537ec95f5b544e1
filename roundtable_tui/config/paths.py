"""Where Roundtable keeps its files."""

import os
from pathlib import Path

import platformdirs

_APP = "roundtable"


def _home() -> Path | None:
    home = os.environ.get("ROUNDTABLE_HOME")
    return Path(home).expanduser() if home else None


def config_folder() -> Path:
    """Holds the settings, and installed algorithms and themes."""
    return _home() or platformdirs.user_config_path(_APP)


def settings_file() -> Path:
    return config_folder() / "config.yaml"


def data_folder() -> Path:
    """Holds the database and the worktrees."""
    return _home() or platformdirs.user_data_path(_APP)


def database_file() -> Path:
    return data_folder() / "sessions.db"


def cache_folder() -> Path:
    """Holds what can be fetched again, such as models."""
    home = _home()
    return home / "cache" if home else platformdirs.user_cache_path(_APP)


def bundled_folder(name: str) -> Path:
    """`algorithms` or `themes`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "bundled" / name
    return installed if installed.is_dir() else package.parent / name
