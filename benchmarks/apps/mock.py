"""The model server: mock SECONDS [WORDS]. It prints its address, and ends with its input.

Every call takes SECONDS, over which a streamed reply is spread evenly. A reply has 1,000 bytes of
prose, or WORDS words, and then the block that was asked for. Seats agree, unless the question
begins with SPLIT.
"""

import re
import sys
from itertools import cycle, islice

from tests.support.mock_server import MockServer, Reply
from tests.support.table import block, concern, task_of

SPLIT = "Opinions differ."
OPENING = "Recommendation"
_PROSE = f"""## {OPENING}

Keep the orders in **PostgreSQL**, and put the jobs in a table beside them. One transaction then
covers both, so an order is never saved without its job, and nobody has a second system to run.

- Workers take jobs with `SELECT ... FOR UPDATE SKIP LOCKED`, which holds to thousands a second.
- A failed job is tried five times, and then waits in a table that the support team can read.
- Finished jobs are moved out each night, so that the index stays small.

The cost is load on the primary. I would change my mind above two thousand jobs a second.

"""


def prose(words=None):
    pieces = cycle(Reply(_PROSE).pieces())
    return "".join(islice(pieces, words)) if words else (_PROSE * 2)[:1000]


def ballot(text, vote="A", concerns=()):
    return block(text, vote=vote, confidence="high", reasoning=_PROSE[19:219], concerns=concerns)


def _text(call, text):
    task, is_split = task_of(call), SPLIT in call.prompt
    if '"ranking"' in call.prompt:
        labels = sorted(set(re.findall(r"Response [A-W]\b", call.prompt)))
        return block(text, ranking=labels, scores=dict.fromkeys(labels, 8))
    if task == "options":
        titles = ["A jobs table", "A broker"][: 1 + is_split]
        return block(text, options=[{"title": t, "description": _PROSE[19:219]} for t in titles])
    if task == "ballot" and is_split:
        # The first panel dissents, and everyone has a concern about its option.
        vote = "A" if int(call.model[1:]) % 3 else "B"
        return ballot(text, vote, [concern("B", "medium", f"{call.model}: {_PROSE[19:119]}")])
    return ballot(text) if task == "ballot" else text


def serve(seconds, words=None):
    def answer(call):
        text = _text(call, prose(words))
        if not call.body.get("stream"):
            return Reply(text, delay=seconds)
        return Reply(text, interval=seconds / (words or len(Reply(text).pieces())))

    def prompts(_path):
        calls, server.calls = server.calls, []
        sizes = [(call.model, len((call.system + call.prompt).encode())) for call in calls]
        return Reply(body={"prompts": sizes})

    with MockServer(answer) as server:
        server.pages = prompts
        print(server.url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    serve(float(sys.argv[1]), *map(int, sys.argv[2:]))
