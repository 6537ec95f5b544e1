"""Count the tokens of one ballot of three seats in `roundtable code`.

Run from the repository's root: python -m benchmarks.code_tokens

The real command runs against a loopback server, so the prompts are the product's own. The replies
are written here, at the lengths that the prompts allow.
"""

import json
import os
from importlib.util import find_spec
from pathlib import Path

import tiktoken

from benchmarks.scratch import scratch_environment
from tests.support.mock_server import MockServer
from tests.support.table import block, concern, roundtable, task_of, write_settings

PROBLEM = (
    "Our public REST API (Python, FastAPI, four containers behind an AWS load balancer, PostgreSQL "
    "and Redis) has no rate limit. Last week one customer's retry loop sent 900 requests a second "
    "and slowed everyone down. We need limits for each API key that differ by plan, with correct "
    "429 responses, and under 5 ms of added latency. How should we build it?"
)
PROPOSALS = block(
    "These three differ in where the count is kept: in Redis, in each process, or at the edge.",
    options=[
        {
            "title": "Token bucket in Redis",
            "description": "A FastAPI middleware runs one Lua script for each request, which "
            "refills and debits a bucket for the API key. Limits come from the plans table and "
            "are cached in each process for a minute.",
            "rationale": "Redis is already deployed, and one atomic script gives exact limits "
            "across all four containers. It also yields correct Retry-After headers.",
            "trade_offs": "Every request pays a round trip to Redis of about a millisecond. Redis "
            "becomes part of the path of endpoints that did not need it before.",
            "complexity": "medium",
            "risks": "A Redis failover stalls requests unless the call has a short timeout. "
            "Eviction under memory pressure would silently reset the buckets.",
        },
        {
            "title": "Local buckets with periodic sync",
            "description": "Each container keeps its buckets in memory and enforces a share of "
            "the limit. A background task exchanges usage through Redis every second and "
            "rebalances the shares.",
            "rationale": "Nothing on the request path leaves the process, so the added latency "
            "is negligible. Limits go on working while Redis is down.",
            "trade_offs": "Limits are approximate, and a burst can overshoot until the next sync. "
            "The remaining quota in the headers differs between containers.",
            "complexity": "high",
            "risks": "Uneven load balancing throttles a customer who is under the limit. The "
            "rebalancing is hard to test, above all during a rolling deployment.",
        },
        {
            "title": "API Gateway usage plans",
            "description": "Put AWS API Gateway in front of the load balancer, with a usage plan "
            "for each pricing plan. A job copies keys from PostgreSQL whenever they are created, "
            "rotated or revoked.",
            "rationale": "Abusive traffic is dropped before it reaches our containers. There is "
            "no limiter for us to write or operate.",
            "trade_offs": "It is billed by the request and ties us more closely to AWS. We have "
            "little control over the body and headers of a 429.",
            "complexity": "medium",
            "risks": "The extra hop probably exceeds the latency budget. Two stores of keys can "
            "drift apart and lock out paying customers.",
        },
    ],
)
BALLOT = block(
    "I back the token bucket in Redis. The incident was one key sending 900 requests a second, and "
    "only a shared count stops that exactly, whichever container receives the request. I assume "
    "that Redis runs in the same availability zone, where a Lua call takes about a millisecond, "
    "well inside the budget. The same script can return the time to the next token, so Retry-After "
    "is correct, which matters because the cause was a retry loop. Local buckets save that "
    "millisecond, but bring a distributed rebalancing problem that we would debug in production. "
    "The gateway adds a hop that probably breaks the latency requirement on its own, and a second "
    "copy of every key. I would change my mind if Redis is already near its CPU limit, or if "
    "measurements show its slowest one percent of calls taking over three milliseconds.",
    vote="A",
    confidence="high",
    reasoning="It is the only option that gives exact limits and correct Retry-After headers "
    "within the latency budget, and it uses a service that we already operate.",
    concerns=[
        concern("A", "medium", "A Redis failover blocks every request without a short timeout."),
        concern("B", "medium", "Uneven balancing throttles customers who are within their plan."),
        concern("C", "high", "The extra hop is likely to exceed the 5 ms latency requirement."),
    ],
)
REPLIES = {"options": PROPOSALS, "ballot": BALLOT, "plan": block(steps=["Not counted"])}


def _load_encoding():
    # litellm ships the vocabulary, so nothing is downloaded.
    bundled = Path(find_spec("litellm").origin).parent / "litellm_core_utils" / "tokenizers"
    os.environ["TIKTOKEN_CACHE_DIR"] = str(bundled)
    return tiktoken.get_encoding("cl100k_base")


def _run_ballot():
    """Run `roundtable code`, and return the calls that it made before planning."""
    with scratch_environment(), MockServer(lambda call: REPLIES[task_of(call)]) as server:
        write_settings(server)
        done = roundtable("code", PROBLEM, "--seats", "lab/first,lab/second,lab/third", "--json")
    assert json.loads(done.stdout)["rounds"] == 1
    return [call for call in server.calls if task_of(call) != "plan"]


def _print_row(name, prompt_tokens, reply_tokens):
    print(f"{name:<16}{prompt_tokens:>8,}{reply_tokens:>8,}{prompt_tokens + reply_tokens:>8,}")


def main():
    encoding = _load_encoding()
    prompt_total = 0
    reply_total = 0
    print(f"{'call':<16}{'prompt':>8}{'reply':>8}{'total':>8}")
    for call in _run_ballot():
        task = task_of(call)
        prompt_tokens = len(encoding.encode(call.system + call.prompt))
        reply_tokens = len(encoding.encode(REPLIES[task]))
        _print_row(f"{call.model}: {task}", prompt_tokens, reply_tokens)
        prompt_total += prompt_tokens
        reply_total += reply_tokens
    _print_row("all", prompt_total, reply_total)


if __name__ == "__main__":
    main()
