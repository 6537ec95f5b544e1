"""How an agent CLI is run: from its file in `clis/`, or from the settings."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from roundtable_tui.providers.specs import AgentCliSpec

CLIS = Path(__file__).with_name("clis")


@dataclass(frozen=True, slots=True)
class Mode:
    command: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class AgentCli:
    """An agent CLI.

    In a command, `{prompt_file}` takes the place of standard input, `{clis}` is the folder of the
    data files, and an argument with `{model}` is left out unless the seat names one.
    """

    title: str
    read: Mode
    write: Mode | None
    # The reader of its output.
    output: str = "plain"
    install: str = "Check its command in the settings."
    sign_in: str = "Run it once by hand, to see what it needs."
    concurrency: int | None = None
    # Phrases on standard error that mark a crash as worth another attempt.
    retry_on: Sequence[str] = ()


def load_agent_cli(name: str, configured: AgentCliSpec | None) -> AgentCli:
    """The CLI of this name. One in the settings replaces a built-in one."""
    if configured:
        write = Mode(configured.write_command) if configured.write_command else None
        return AgentCli(name, Mode(configured.command), write)
    data = tomllib.loads((CLIS / f"{name}.toml").read_text("utf-8"))
    command, env = data.pop("command"), data.pop("env", {})
    read, write = (
        Mode([*command, *own["arguments"]], env | own.get("env", {}))
        for own in (data.pop("read"), data.pop("write"))
    )
    return AgentCli(read=read, write=write, **data)
