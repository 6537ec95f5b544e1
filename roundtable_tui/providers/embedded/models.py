"""The models that the embedded server can fetch for itself."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

INSTALL_ADVICE = "In Roundtable's checkout, run: pip install '.[local]'"


@dataclass(frozen=True, slots=True)
class ServerLimits:
    """What the server sets memory aside for, in calls and in tokens."""

    calls: int = 2
    window: int = 8192
    reply: int = 2048


@dataclass(frozen=True, slots=True)
class EmbeddedModel:
    title: str
    repository: str
    # The files to fetch: one GGUF file, or a checkpoint to convert.
    files: tuple[str, ...]
    download: str
    room: ServerLimits = ServerLimits()

    def path(self, cache: Path) -> Path:
        return cache / "models" / f"{self.title}.gguf"


DEFAULT = EmbeddedModel(
    "Qwen3-4B-Instruct-2507",
    "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    ("Qwen3-4B-Instruct-2507-Q4_K_M.gguf",),
    "2.5 GB",
)
TINY = EmbeddedModel(
    "SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"),
    "270 MB",
    ServerLimits(calls=4, window=6144, reply=1536),
)
# By what follows `local:` in a seat.
MODELS = {"": DEFAULT, "tiny": TINY}


def is_extra_installed() -> bool:
    """Whether the `local` extra is there."""
    return all(map(find_spec, ("xllamacpp", "huggingface_hub", "gguf", "numpy")))
