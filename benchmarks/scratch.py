"""A home and a project of their own, with no key, agent CLI or model server within reach."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import yaml

from tests.support.table import write_settings

ROOT = Path(__file__).resolve().parent.parent
# As the benchmark was started, for the package installer alone.
OUTSIDE = dict(os.environ)
ROUNDTABLE = str(Path(sys.executable).with_name("roundtable"))
_PANELS = ("security", "data", "product")


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("user", "roundtable", "project", "bin"):
            (folder / part).mkdir()
        for program in ("git", "sh", "cat", "sleep"):
            (folder / "bin" / program).symlink_to(shutil.which(program))
        environment = {
            "HOME": str(folder / "user"),
            "ROUNDTABLE_HOME": str(folder / "roundtable"),
            "PATH": str(folder / "bin"),
            "PYTHONPATH": str(ROOT),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
        }
        with patch.dict(os.environ, environment, clear=True), chdir(folder / "project"):
            yield


def program(name, *arguments):
    """The command for one of `benchmarks.apps`."""
    return [sys.executable, "-m", f"benchmarks.apps.{name}", *map(str, arguments)]


def wall_time(command, **environment):
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return time.perf_counter() - start


def seat(count, prefix="lab"):
    """Write a constitution whose seats are dealt round three panels."""
    agents = [{"name": f"Seat {number}", "model": f"{prefix}/m{number}"} for number in range(count)]
    panels = {name: {"agents": agents[first::3]} for first, name in enumerate(_PANELS)}
    Path("roundtable.yaml").write_text(yaml.safe_dump({"constitution": {"panels": panels}}))


class Mock:
    """`benchmarks.apps.mock`, as the endpoint `lab` and as litellm's `openai`."""

    def __init__(self, *arguments, **settings):
        self._process = subprocess.Popen(
            program("mock", *arguments), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.url = self._process.stdout.readline().strip()
        os.environ.update(OPENAI_API_BASE=self.url, OPENAI_API_KEY="mock-key-0123456789")
        write_settings(self, recall=False, **settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def request(self, method, path, body=None):
        connection = HTTPConnection(urlsplit(self.url).netloc)
        try:
            connection.request(method, path, body and json.dumps(body))
            return connection.getresponse().read()
        finally:
            connection.close()

    def prompts(self):
        """The model and the prompt's bytes, for each call since this was last asked."""
        return json.loads(self.request("GET", "/prompts"))["prompts"]
