"""The models that the embedded server can download."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

INSTALL_ADVICE = "In Roundtable's checkout, run: pip install '.[local]'"


@dataclass(frozen=True, slots=True)
class ServerLimits:
    """The limits that determine how much memory the server reserves."""

    parallel_calls: int = 2
    context_tokens: int = 8192
    reply_tokens: int = 2048


@dataclass(frozen=True, slots=True)
class EmbeddedModel:
    """A model on the Hugging Face Hub."""

    title: str
    repository: str
    # The files to fetch: one GGUF file, or a checkpoint to convert.
    files: tuple[str, ...]
    download_size: str
    limits: ServerLimits = ServerLimits()

    def path(self, cache: Path) -> Path:
        """Return where the downloaded model is kept."""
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
    ServerLimits(parallel_calls=4, context_tokens=6144, reply_tokens=1536),
)
# Keyed by what follows `local:` in a seat reference.
MODELS = {"": DEFAULT, "tiny": TINY}


def is_extra_installed() -> bool:
    """Check for the packages of the `local` extra, without importing them."""
    return all(map(find_spec, ("xllamacpp", "huggingface_hub", "gguf", "numpy")))
