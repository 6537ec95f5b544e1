"""What a provider's refusal means: whether to try again, and what the person should change."""

import json
import re
import traceback
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from roundtable_tui.providers.base import ProviderError, UnexpectedError, WindowExceeded
from roundtable_tui.providers.masking import keys_in_environment
from roundtable_tui.text import clean, mask_secrets, one_line

INCOMPLETE = {
    "length": "The reply is incomplete: it reached the model's length limit.",
    "content_filter": "The reply is incomplete: the provider's content filter stopped it.",
}
_WORDS_READ = 16_384
_WORDS_SHOWN = 400
_WINDOW = re.compile(
    r"context[ _-]?(?:length|window|size|limit)|(?:prompt|input) is too long|maximum context"
    r"|exceeds the maximum number of tokens|too many (?:input )?tokens|max_model_len",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _-]?key", re.IGNORECASE)
_BAD_MODEL = re.compile(
    r"(?:invalid|unknown|valid) model|model.{0,80}(?:not found|not exist)", re.I
)
_OPTIONAL = {
    "response_format": re.compile(
        r"response_?format|schema|structured output|grammar|output_(?:format|config)", re.I
    ),
    "stream_options": re.compile(r"stream_options|include_usage", re.I),
}
_UNNAMED = re.compile(
    r"(?:unknown|unrecognized|unsupported|unexpected|extra) (?:request )?"
    r"(?:field|param|argument|input|key)",
    re.IGNORECASE,
)


def truncated_reply_error() -> ProviderError:
    return ProviderError("The reply was cut off before its end.", retryable=True)


def as_provider_error(error: Exception) -> ProviderError:
    """Wrap any other exception as `UnexpectedError`, so a bug fails one seat and not the run."""
    if isinstance(error, ProviderError):
        return error
    keys = keys_in_environment()
    return UnexpectedError(
        sanitize(f"{type(error).__name__}: {error}", keys),
        traceback=mask_secrets("".join(traceback.format_exception(error)), keys),
    )


def sanitize(words: str, secrets: Iterable[str] = ()) -> str:
    """Outside words as they may stand in an error: one short line, with no key."""
    return one_line(clean(mask_secrets(words, secrets)[:_WORDS_READ]), _WORDS_SHOWN)


def exception_chain(error: BaseException | None) -> Iterator[BaseException]:
    """A library's error and those that it wraps."""
    for _ in range(10):
        if error is None:
            return
        yield error
        error = getattr(error, "original_exception", None) or error.__cause__ or error.__context__


def root_cause_message(error: BaseException) -> str:
    """The words of the innermost error, which are the ones that say what happened."""
    return next(filter(None, map(str, reversed([*exception_chain(error)]))), type(error).__name__)


def extract_message(body: Any) -> str:
    """The message in an error body, be that JSON, a web page or plain text."""
    if isinstance(body, str):
        try:
            body = json.loads(body)
        except (ValueError, RecursionError):
            is_page = body.lstrip().startswith("<")
            return re.sub(r"<[^<>]*>", " ", body) if is_page else body
    for _ in range(5):
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict):
            keys = ("error", "message", "detail", "msg")
            found = [body[key] for key in keys if body.get(key)]
            if not found:
                break
            # Some servers put only the status's name under "error".
            body = found[1] if len(found) > 1 and isinstance(found[0], str) else found[0]
    return str(body)


def error_from_response(
    status: int | None,
    body: Any,
    *,
    key_advice: str = "Check the key.",
    secrets: Iterable[str] = (),
    retry_after: str | None = None,
) -> ProviderError:
    """The error for an HTTP status and its body. An error within a stream may have no status."""
    whole = str(body)[:_WORDS_READ]
    words = sanitize(extract_message(body), secrets) or "no reason given"
    message = f"{status}: {words}" if status else words
    if status == 413 or (status not in (401, 403, 429) and _WINDOW.search(whole)):
        return WindowExceeded(message)
    if status == 402 or _NO_CREDIT.search(whole):
        return permanent_error(message, "Check the account's credit.")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(whole)):
        return permanent_error(message, key_advice)
    if status == 404 or (status == 400 and _BAD_MODEL.search(whole)):
        return permanent_error(message, "Check the model's name and the server's address.")
    passing = status in (408, 409, 425, 429) or (500 <= (status or 0) < 600 and status != 501)
    return ProviderError(message, retryable=passing, retry_after=_seconds(retry_after))


def permanent_error(message: str, advice: str) -> ProviderError:
    """A lasting failure, followed by what to change."""
    return ProviderError(f"{message.rstrip('.')}. {advice}")


def rejected_parameters(status: int | None, body: str, sent: Iterable[str]) -> set[str]:
    """Those of the optional parameters that were sent which this refusal objects to."""
    if status not in (400, 404, 422, 500, 501):
        return set()
    body = body[:_WORDS_READ]
    optional = _OPTIONAL.keys() & set(sent)
    named = {name for name in optional if _OPTIONAL[name].search(body)}
    return named or (optional if _UNNAMED.search(body) else set())


def _seconds(retry_after: str | None) -> float | None:
    """A Retry-After header, which holds seconds or a date."""
    if not retry_after:
        return None
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after.strip()):
        return float(retry_after)
    from email.utils import parsedate_to_datetime

    try:
        when = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
