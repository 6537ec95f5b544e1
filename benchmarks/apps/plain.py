"""The baseline for streaming: twelve `Markdown.get_stream` widgets, as Textual's guide advises.

Usage: plain URL
"""

import asyncio
import json
import os
import sys

import httpx
from textual.app import App
from textual.containers import VerticalScroll
from textual.widgets import Markdown

from benchmarks.apps import probe


def _extract_text(line):
    if not line.startswith("data: {"):
        return None
    choices = json.loads(line.removeprefix("data: "))["choices"]
    return choices[0]["delta"].get("content") if choices else None


class PlainApp(App):
    CSS = "Screen { layout: grid; grid-size: 4 3; } VerticalScroll { border: round $primary; }"

    def compose(self):
        for _ in range(12):
            yield VerticalScroll(Markdown())

    def on_mount(self):
        self._client = httpx.AsyncClient(timeout=None)
        self._first_chunk = asyncio.Event()
        for box in self.query(VerticalScroll):
            box.anchor()
            self.run_worker(self._stream_reply(Markdown.get_stream(box.query_one(Markdown))))
        self.run_worker(self._measure_and_exit())

    async def _stream_reply(self, stream):
        url = f"{sys.argv[1]}/chat/completions"
        body = {"model": "m0", "stream": True}
        async with self._client.stream("POST", url, json=body) as response:
            async for line in response.aiter_lines():
                if text := _extract_text(line):
                    self._first_chunk.set()
                    await stream.write(text)

    async def _measure_and_exit(self):
        await self._first_chunk.wait()
        await probe.record_load()
        # The app is far behind its streams, and a normal exit would wait for it to catch up.
        os._exit(0)


if __name__ == "__main__":
    PlainApp().run()
