"""The calls that run in the embedded model's worker.

The parent makes one call at a time, so they may block.
"""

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
from roundtable_tui.providers.worker import Send
from roundtable_tui.workspace.secrets import keys_in_environment

_REPORT_SECONDS = 0.1
# A server stops when its object is garbage-collected.
_servers: list[object] = []


async def download(send: Send, model: EmbeddedModel, file: Path) -> None:
    """Download the model to `file` atomically, sending `Progress` meanwhile."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with _acquire_download_lock(send, model, file):
            if not file.is_file():
                _download_and_convert(send, model, file)
    except Exception as error:
        cause = sanitize(root_cause_message(error).partition("\n")[0], keys_in_environment())
        tiny = "local:tiny (which only proves an install), " if model == DEFAULT else ""
        raise permanent_error(
            f"Could not download {model.repository}: {cause}",
            f"Try again, or choose local:FILE.gguf, {tiny}a local server such as ollama/MODEL, "
            "an agent CLI, or a hosted model with its key.",
        ) from None


def _acquire_download_lock(
    send: Send, model: EmbeddedModel, file: Path
) -> AbstractContextManager[object]:
    lock = FileLock(file.with_suffix(".lock"))
    with suppress(Timeout):
        return lock.acquire(blocking=False)
    send(Progress(f"Waiting for another Roundtable to download {model.title}"))
    return lock.acquire()


def _download_and_convert(send: Send, model: EmbeddedModel, file: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    folder = file.with_suffix(".partial")
    progress_bar = _progress_bar_class(send, f"Downloading {model.title}")
    for name in model.files:
        hf_hub_download(model.repository, name, local_dir=folder, tqdm_class=progress_bar)
    gguf_file = folder / model.files[-1]
    if gguf_file.suffix != ".gguf":
        from roundtable_tui.providers.embedded.conversion import convert_to_gguf

        send(Progress(f"Converting {model.title}"))
        gguf_file = convert_to_gguf(folder)
    try:
        _require_gguf(gguf_file)
        gguf_file.replace(file)
    finally:
        shutil.rmtree(folder)


def _progress_bar_class(send: Send, label: str) -> Any:
    """Make a tqdm class for the hub's client that reports to the parent instead of drawing."""
    from tqdm import tqdm  # type: ignore[import-untyped]

    class ProgressBar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.update(
                file=io.StringIO(),
                disable=False,
                mininterval=_REPORT_SECONDS,
                miniters=1,
                leave=True,
            )
            super().__init__(*arguments, **options)

        def display(self, *_: Any, **__: Any) -> None:
            total = int(self.total) if self.total else None
            send(Progress(label, int(self.n), total))

    return ProgressBar


def _require_gguf(file: Path) -> None:
    with file.open("rb") as opened:
        if opened.read(4) != b"GGUF":
            raise ProviderError(f"{file.name} is not a GGUF model.")


async def serve(send: Send, file: Path, limits: ServerLimits, key: str) -> None:
    """Start the server, and send its address."""
    import xllamacpp

    _require_gguf(file)
    settings = xllamacpp.CommonParams()
    settings.model.path = str(file)
    settings.n_parallel = limits.parallel_calls
    settings.n_ctx = limits.parallel_calls * limits.context_tokens
    settings.cache_ram_mib = 512
    # Progress is reported after each batch, so a long batch could trip the idle timeout.
    settings.n_batch = 512
    # Its threads wait for each other, so one that shares a core with the UI slows them all.
    threads = max(1, _usable_cores() // 2)
    settings.cpuparams.n_threads = threads
    settings.cpuparams_batch.n_threads = threads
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


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
