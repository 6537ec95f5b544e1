"""A mock reply as OpenAI, Anthropic and Gemini would each stream it."""

import json


def event(data, name=None):
    return ((f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n").encode()


def text_of(content):
    """The text of a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


class OpenAI:
    name = "openai"

    def __init__(self, path, body):
        self.body = body
        self.model = body.get("model", "")

    def said_by(self, *roles):
        messages = self.body.get("messages", [])
        return "\n".join(text_of(m.get("content")) for m in messages if m["role"] in roles)

    def system(self):
        return self.said_by("system", "developer")

    def prompt(self):
        return self.said_by("user")

    def chunk(self, **fields):
        head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": self.model}
        return event(head | fields)

    def delta(self, finish=None, **delta):
        return self.chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def opening(self, reply, usage):
        thought = self.delta(reasoning_content=reply.reasoning) if reply.reasoning else b""
        return self.delta(role="assistant", content="") + thought

    def text(self, piece):
        return self.delta(content=piece)

    def error(self, status, message):
        return {"error": {"message": message, "type": "mock_error", "code": status}}

    def stream_error(self, message):
        return event(self.error(None, message))

    def closing(self, reply, usage):
        events = []
        if reply.tool_call:
            name, arguments = reply.tool_call
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": "call_1", "type": "function", "function": function}
            events.append(self.delta(tool_calls=[call]))
        events.append(self.delta("tool_calls" if reply.tool_call else reply.finish))
        if "stream_options" in self.body:
            counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
            cost = {} if reply.cost is None else {"cost": reply.cost}
            events.append(
                self.chunk(choices=[], usage=counts | cost | {"total_tokens": sum(usage)})
            )
        return b"".join(events) + b"data: [DONE]\n\n"

    def whole(self, reply, usage):
        message = {"role": "assistant", "content": "".join(reply.pieces())}
        return {
            "id": "c1",
            "object": "chat.completion",
            "created": 1,
            "model": self.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
            "usage": {
                "prompt_tokens": usage[0],
                "completion_tokens": usage[1],
                "total_tokens": sum(usage),
            },
        }


class Anthropic(OpenAI):
    name = "anthropic"

    def system(self):
        return text_of(self.body.get("system"))

    def named(self, kind, **fields):
        return event({"type": kind, **fields}, kind)

    def block(self, index, block, delta):
        return (
            self.named("content_block_start", index=index, content_block=block)
            + self.named("content_block_delta", index=index, delta=delta)
            + self.named("content_block_stop", index=index)
        )

    def opening(self, reply, usage):
        counts = {"input_tokens": usage[0], "output_tokens": 1}
        message = {"id": "m1", "type": "message", "role": "assistant", "content": []}
        sent = self.named("message_start", message=message | {"model": self.model, "usage": counts})
        self.index = int(bool(reply.reasoning))
        if reply.reasoning:
            thought = {"type": "thinking_delta", "thinking": reply.reasoning}
            sent += self.block(0, {"type": "thinking", "thinking": ""}, thought)
        block = {"type": "text", "text": ""}
        return sent + self.named("content_block_start", index=self.index, content_block=block)

    def text(self, piece):
        delta = {"type": "text_delta", "text": piece}
        return self.named("content_block_delta", index=self.index, delta=delta)

    def error(self, status, message):
        return {"type": "error", "error": {"type": "api_error", "message": message}}

    def stream_error(self, message):
        return event(self.error(None, message), "error")

    def closing(self, reply, usage):
        sent = self.named("content_block_stop", index=self.index)
        reason = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
        stop = {"stop_reason": "tool_use" if reply.tool_call else reason[reply.finish]}
        if reply.tool_call:
            name, arguments = reply.tool_call
            sent += self.block(
                self.index + 1,
                {"type": "tool_use", "id": "toolu_1", "name": name, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(arguments)},
            )
        sent += self.named("message_delta", delta=stop, usage={"output_tokens": usage[1]})
        return sent + self.named("message_stop")


class Gemini:
    name = "gemini"

    def __init__(self, path, body):
        self.body = body
        self.model = path.rpartition("models/")[2].partition(":")[0]

    def system(self):
        given = self.body.get("system_instruction") or self.body.get("systemInstruction") or {}
        return text_of(given.get("parts"))

    def prompt(self):
        return "\n".join(text_of(turn["parts"]) for turn in self.body["contents"])

    def part(self, part, usage=None, **fields):
        candidate = {"content": {"role": "model", "parts": [part]}, "index": 0, **fields}
        return event({"candidates": [candidate], **({"usageMetadata": usage} if usage else {})})

    def opening(self, reply, usage):
        return self.part({"text": reply.reasoning, "thought": True}) if reply.reasoning else b""

    def text(self, piece):
        return self.part({"text": piece})

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "status": "MOCK_ERROR"}}

    def stream_error(self, message):
        return event(self.error(500, message))

    def closing(self, reply, usage):
        part = {"text": ""}
        if reply.tool_call:
            part = {"functionCall": {"name": reply.tool_call[0], "args": reply.tool_call[1]}}
        counts = {"promptTokenCount": usage[0], "candidatesTokenCount": usage[1]}
        reason = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}[reply.finish]
        return self.part(part, counts | {"totalTokenCount": sum(usage)}, finishReason=reason)


def format_for(path, body):
    if "generatecontent" in path.lower():
        return Gemini(path, body)
    return (Anthropic if path.partition("?")[0].endswith("/messages") else OpenAI)(path, body)
