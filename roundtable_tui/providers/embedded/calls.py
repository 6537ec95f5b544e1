"""What the embedded model's worker does. It takes one call at a time, so these may block."""

import io
import os
import shutil
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from roundtable_tui.providers.base import Progress, ProviderError
from roundtable_tui.providers.embedded.models import DEFAULT, EmbeddedModel, ServerLimits
from roundtable_tui.providers.errors import permanent_error, root_cause_message, sanitize
from roundtable_tui.providers.masking import keys_in_environment
from roundtable_tui.providers.worker import Send

_REPORT_SECONDS = 0.1
# A server stops when its object is collected.
_servers: list[object] = []


async def fetch(send: Send, model: EmbeddedModel, file: Path) -> None:
    """Put the model at `file`, whole or not at all."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with _turn_to_download(send, model, file):
            if not file.is_file():
                _build(send, model, file)
    except Exception as error:
        cause = sanitize(root_cause_message(error).partition("\n")[0], keys_in_environment())
        tiny = "local:tiny (which only proves an install), " if model == DEFAULT else ""
        raise permanent_error(
            f"Could not download {model.repository}: {cause}",
            f"Try again, or choose local:FILE.gguf, {tiny}a local server such as ollama/MODEL, "
            "an agent CLI, or a hosted model with its key.",
        ) from None


def _turn_to_download(
    send: Send, model: EmbeddedModel, file: Path
) -> AbstractContextManager[object]:
    lock = FileLock(file.with_suffix(".lock"))
    with suppress(Timeout):
        return lock.acquire(blocking=False)
    send(Progress(f"Waiting for another Roundtable to download {model.title}"))
    return lock.acquire()


def _build(send: Send, model: EmbeddedModel, file: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    folder = file.with_suffix(".partial")
    bar = _bar(send, f"Downloading {model.title}")
    for name in model.files:
        hf_hub_download(model.repository, name, local_dir=folder, tqdm_class=bar)
    built = folder / model.files[-1]
    if built.suffix != ".gguf":
        from roundtable_tui.providers.embedded.conversion import convert

        send(Progress(f"Converting {model.title}"))
        built = convert(folder)
    try:
        _check(built)
        built.replace(file)
    finally:
        shutil.rmtree(folder)


def _bar(send: Send, label: str) -> Any:
    """A progress bar for the hub's client that reports to the parent."""
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            ours = {"file": io.StringIO(), "disable": False, "mininterval": _REPORT_SECONDS}
            super().__init__(*arguments, **options | ours | {"miniters": 1, "leave": True})

        def display(self, *_: Any, **__: Any) -> None:
            send(Progress(label, int(self.n), int(self.total) if self.total else None))

    return Bar


def _check(file: Path) -> None:
    with file.open("rb") as opened:
        if opened.read(4) != b"GGUF":
            raise ProviderError(f"{file.name} is not a GGUF model.")


async def serve(send: Send, file: Path, room: ServerLimits, key: str) -> None:
    """Start the server, and send its address."""
    import xllamacpp

    _check(file)
    settings = xllamacpp.CommonParams()
    settings.model.path = str(file)
    settings.n_parallel = room.calls
    settings.n_ctx = room.calls * room.window
    settings.cache_ram_mib = 512
    # A seat hears of progress after each batch, and must not take a long one for silence.
    settings.n_batch = 512
    # Its threads wait for each other, so one that shares a core with the screen slows them all.
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = max(1, _cores() // 2)
    # Any web page may call a server on loopback: the key is what keeps them out.
    settings.hostnames = ["127.0.0.1"]
    settings.port = 0
    settings.api_keys = [key]
    settings.ui = False
    settings.offline = True
    try:
        server = xllamacpp.Server(settings)
    except RuntimeError as error:
        raise permanent_error(
            f"llama.cpp could not load {file}: {sanitize(str(error))}",
            "The file may be damaged, or too large for this machine's memory.",
        ) from None
    _servers.append(server)
    send(server.listening_address)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
