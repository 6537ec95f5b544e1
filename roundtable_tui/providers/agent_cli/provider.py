"""Runs an agent CLI once for each call."""

import os
import re
import shutil
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

from roundtable_tui.child import Child
from roundtable_tui.providers.agent_cli.cli import CLIS, Mode, describe
from roundtable_tui.providers.agent_cli.copy import Scratch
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
from roundtable_tui.providers.errors import advised, cut_short, refusal, shown
from roundtable_tui.providers.masking import Mask, keys_in_environment
from roundtable_tui.providers.specs import Harness

# They lead back to the person's tree, or tell a CLI that it runs inside itself.
_NOT_PASSED_ON = ("OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "CLAUDECODE")
_SIGNED_OUT = re.compile(r"(?:log|sign)(?:ged|ed)?[ -]?in\b|api[ _-]?key|\bauth(?!or\b)", re.I)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class HarnessProvider(Provider):
    def __init__(self, name: str, configured: Harness | None, project: Path) -> None:
        self._name = name
        self._cli = describe(name, configured)
        self._project = project
        self._children: set[Child] = set()
        self.concurrency = self._cli.concurrency

    async def prepare(self, model: str, report: Callable[[Progress], None]) -> Price | None:
        self._command(self._cli.read, model)
        return None

    async def stream(self, request: Request) -> AsyncGenerator[Chunk, None]:
        mode = self._cli.write if request.write_in else self._cli.read
        if mode is None:
            raise advised(f"{self._name} cannot write", "Give it a write_command in the settings.")
        output, keys = READERS[self._cli.output](), keys_in_environment()
        mask = Mask(keys)
        async with aclosing(Scratch()) as scratch:
            if not request.write_in and (shortfall := await scratch.take_copy(self._project)):
                yield Activity(shortfall)
            folder = request.write_in or scratch.copy
            child = await self._start(mode, request, folder, scratch.folder)
            self._children.add(child)
            try:
                while (data := await child.read()) is not None:
                    # A CLI with no deltas is silent for long, so any output is a sign of life.
                    for chunk in mask.over(output.feed(data)) or [Activity("")]:
                        yield _tidy(chunk, folder, keys)
                if child not in self._children:
                    # We stopped it, and it may have exited 0 on half a reply.
                    raise cut_short()
            finally:
                self._children.discard(child)
                await child.stop()
        for chunk in mask.over(output.end()) + mask.rest():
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
            raise advised(f"{program} is not installed, or not on PATH", self._cli.install)
        # The seat may come from a cloned repository, which must not get to add an option.
        if model and not re.fullmatch(r"\w[\w.:/@+\[\]-]*", model):
            raise ProviderError(f"'{shown(model)}' is not the name of a model.")
        if model and not any("{model}" in argument for argument in arguments):
            raise advised(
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
            raise advised(f"Cannot run {self._name}: {error}", self._cli.install) from None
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
                return ProviderError(shown(words, keys), retryable=True)
        if output.status is None and _SIGNED_OUT.search(words):
            return advised(shown(words, keys), self._cli.sign_in)
        return refusal(output.status, words, key_advice=self._cli.sign_in, secrets=keys)


def _complaint(printed: str) -> str:
    """From the first line that speaks of an error, or else the last few lines."""
    lines = _COLOUR.sub("", printed).splitlines()
    start = next((n for n, line in enumerate(lines) if "error" in line.lower()), -3)
    return " ".join(lines[start:])


def _tidy(chunk: Chunk, folder: Path, keys: list[str]) -> Chunk:
    if isinstance(chunk, Activity) and chunk.text:
        return Activity(shown(chunk.text.replace(f"{folder}{os.sep}", ""), keys))
    return chunk
