"""Twelve streams in `Markdown.get_stream` widgets, as Textual's guide has it: plain URL"""

import asyncio
import json
import os
import sys

import httpx
from textual.app import App
from textual.containers import VerticalScroll
from textual.widgets import Markdown

from benchmarks.apps import probe


class Plain(App):
    CSS = "Screen { layout: grid; grid-size: 4 3; } VerticalScroll { border: round $primary; }"

    def compose(self):
        for _ in range(12):
            yield VerticalScroll(Markdown())

    def on_mount(self):
        self._client, self._began = httpx.AsyncClient(timeout=None), asyncio.Event()
        for box in self.query(VerticalScroll):
            box.anchor()
            self.run_worker(self._show(Markdown.get_stream(box.query_one(Markdown))))
        self.run_worker(self._measure())

    async def _show(self, stream):
        url, body = f"{sys.argv[1]}/chat/completions", {"model": "m0", "stream": True}
        async with self._client.stream("POST", url, json=body) as response:
            async for line in response.aiter_lines():
                choices = json.loads(line[6:])["choices"] if line.startswith("data: {") else []
                if text := choices and choices[0]["delta"].get("content"):
                    self._began.set()
                    await stream.write(text)

    async def _measure(self):
        await self._began.wait()
        await probe.measure()
        # It is far behind its streams, and an orderly end would wait for it to catch up.
        os._exit(0)


if __name__ == "__main__":
    Plain().run()
