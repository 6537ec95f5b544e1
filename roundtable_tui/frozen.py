"""The base class of the package's pydantic models."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """An immutable model. Its validator is built on first use, to keep start-up short."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
