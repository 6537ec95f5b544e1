"""The base class of the models that describe configuration files."""

from pydantic import BaseModel, ConfigDict


class ConfigModel(BaseModel):
    """An immutable model that rejects unknown keys.

    It is not `consensus.facts.Frozen`, so that the app can load its settings and theme without
    importing `consensus`. Its validator is built on first use, also to keep start-up short.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
