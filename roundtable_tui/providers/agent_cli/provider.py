"""Runs an agent CLI once for each call."""

import os
import re
import shutil
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

from roundtable_tui.child import Child
from roundtable_tui.providers.agent_cli.cli import CLIS, Mode, load_agent_cli
from roundtable_tui.providers.agent_cli.copy import ScratchFolder
from roundtable_tui.providers.agent_cli.output import READERS, Output
from roundtable_tui.providers.base import (
    Activity,
    Chunk,
    Price,
    Progress,
    Provider,
    ProviderError,
    Request,
)
from roundtable_tui.providers.errors import (
    error_from_response,
    permanent_error,
    sanitize,
    truncated_reply_error,
)
from roundtable_tui.providers.masking import StreamMask, keys_in_environment
from roundtable_tui.providers.specs import AgentCliSpec

# They lead back to the person's tree, or tell a CLI that it runs inside itself.
_NOT_PASSED_ON = ("OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "CLAUDECODE")
_SIGNED_OUT = re.compile(r"(?:log|sign)(?:ged|ed)?[ -]?in\b|api[ _-]?key|\bauth(?!or\b)", re.I)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class AgentCliProvider(Provider):
    def __init__(self, name: str, configured: AgentCliSpec | None, project: Path) -> None:
        self._name = name
        self._cli = load_agent_cli(name, configured)
        self._project = project
        self._children: set[Child] = set()
        self.concurrency = self._cli.concurrency

    async def prepare(self, model: str, report: Callable[[Progress], None]) -> Price | None:
        self._command(self._cli.read, model)
        return None

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        mode = self._cli.write if request.write_in else self._cli.read
        if mode is None:
            raise permanent_error(
                f"{self._name} cannot write", "Give it a write_command in the settings."
            )
        output, keys = READERS[self._cli.output](), keys_in_environment()
        mask = StreamMask(keys)
        async with aclosing(ScratchFolder()) as scratch:
            if not request.write_in and (shortfall := await scratch.copy_project(self._project)):
                yield Activity(shortfall)
            folder = request.write_in or scratch.copy
            child = await self._start(mode, request, folder, scratch.folder)
            self._children.add(child)
            try:
                while (data := await child.read()) is not None:
                    # A CLI with no deltas is silent for long, so any output is a sign of life.
                    for chunk in mask.feed(output.feed(data)) or [Activity("")]:
                        yield _tidy(chunk, folder, keys)
                if child not in self._children:
                    # We stopped it, and it may have exited 0 on half a reply.
                    raise truncated_reply_error()
            finally:
                self._children.discard(child)
                await child.stop()
        for chunk in mask.feed(output.end()) + mask.rest():
            yield _tidy(chunk, folder, keys)
        if output.spent:
            yield output.spent
        if failure := self._failure(output, child, keys, wrote=bool(request.write_in)):
            raise failure

    async def aclose(self) -> None:
        while self._children:
            await self._children.pop().stop()

    def _command(self, mode: Mode, model: str) -> list[str]:
        program, *arguments = mode.command
        if not (found := shutil.which(os.path.expanduser(program))):  # noqa: PTH111
            raise permanent_error(f"{program} is not installed, or not on PATH", self._cli.install)
        # The seat may come from a cloned repository, which must not get to add an option.
        if model and not re.fullmatch(r"\w[\w.:/@+\[\]-]*", model):
            raise ProviderError(f"'{sanitize(model)}' is not the name of a model.")
        if model and not any("{model}" in argument for argument in arguments):
            raise permanent_error(
                f"{self._name} takes no model", "Add an argument such as --model={model} to it."
            )
        kept = (argument for argument in arguments if model or "{model}" not in argument)
        return [str(Path(found).absolute()), *(each.replace("{model}", model) for each in kept)]

    async def _start(self, mode: Mode, request: Request, folder: Path, scratch: Path) -> Child:
        text = "\n\n".join(message.content for message in request.messages if message.content)
        prompt, file = text.encode(errors="replace"), scratch / "prompt.md"
        in_file = any("{prompt_file}" in argument for argument in mode.command)
        command = [
            argument.replace("{prompt_file}", str(file)).replace("{clis}", str(CLIS))
            for argument in self._command(mode, request.model)
        ]
        env = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}
        env |= {"PWD": str(folder), "GIT_CEILING_DIRECTORIES": str(scratch), "NO_COLOR": "1"}
        try:
            if in_file:
                file.write_bytes(prompt)
            child = await Child.start(command, folder, env | dict(mode.env))
        except OSError as error:
            raise permanent_error(f"Cannot run {self._name}: {error}", self._cli.install) from None
        child.write(b"" if in_file else prompt, last=True)
        return child

    def _failure(
        self, output: Output, child: Child, keys: list[str], *, wrote: bool
    ) -> ProviderError | None:
        if output.fault:
            words = output.fault
        elif child.status == 0 and output.finished and (output.spoke or wrote):
            return None
        else:
            what = "stopped before its reply was whole" if output.spoke else "gave no reply"
            what = f"exited with status {child.status}" if child.status else what
            printed = _complaint(child.stderr.strip() or output.log.strip())
            words = f"{self._name} {what}" + (f": {printed}" if printed else ".")
            if any(phrase in child.stderr for phrase in self._cli.retry_on):
                return ProviderError(sanitize(words, keys), retryable=True)
        if output.status is None and _SIGNED_OUT.search(words):
            return permanent_error(sanitize(words, keys), self._cli.sign_in)
        return error_from_response(output.status, words, key_advice=self._cli.sign_in, secrets=keys)


def _complaint(printed: str) -> str:
    """From the first line that speaks of an error, or else the last few lines."""
    lines = _COLOUR.sub("", printed).splitlines()
    start = next((n for n, line in enumerate(lines) if "error" in line.lower()), -3)
    return " ".join(lines[start:])


def _tidy(chunk: Chunk, folder: Path, keys: list[str]) -> Chunk:
    if isinstance(chunk, Activity) and chunk.text:
        return Activity(sanitize(chunk.text.replace(f"{folder}{os.sep}", ""), keys))
    return chunk
