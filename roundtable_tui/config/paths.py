"""Where Roundtable keeps its files: in the platform's usual folders, or in ROUNDTABLE_HOME."""

import os
from pathlib import Path

import platformdirs

_APP_NAME = "roundtable"


def _home_override() -> Path | None:
    home = os.environ.get("ROUNDTABLE_HOME")
    return Path(home).expanduser() if home else None


def config_folder() -> Path:
    """Return the folder for the settings, and for installed algorithms and themes."""
    return _home_override() or platformdirs.user_config_path(_APP_NAME)


def settings_file() -> Path:
    return config_folder() / "config.yaml"


def data_folder() -> Path:
    """Return the folder for the database and the worktrees."""
    return _home_override() or platformdirs.user_data_path(_APP_NAME)


def database_file() -> Path:
    return data_folder() / "sessions.db"


def cache_folder() -> Path:
    """Return the folder for what can be downloaded again, such as models."""
    home = _home_override()
    return home / "cache" if home else platformdirs.user_cache_path(_APP_NAME)


def bundled_folder(name: str) -> Path:
    """Find `algorithms` or `themes`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "bundled" / name
    return installed if installed.is_dir() else package.parent / name
