import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from roundtable_tui.reports.export import markup

# It allows raw HTML and any link, which is the worst case for an export.
PERMISSIVE_PARSER = MarkdownIt("commonmark").enable("table")
PERMISSIVE_PARSER.validateLink = lambda url: True

FRAGMENTS = [
    *'`|\\[]()!:<>*~"\n\t ',
    *("``", "```", "~~~", "\n\n", "    ", "- ", "> ", "# ", "|-|-|\n", "[x]", "](", "[x]: "),
    *("<script>", "<!--", "<img src=x>", "javascript:alert(1)", "https://example.org/", "a@b.c"),
    *("1. ", "2) ", "===", "---", "+ ", "_", "#"),
]
hostile_markdown = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


def unsafe_tokens(document):
    """Return the tokens that would run or load something, or link to anything but the web."""
    tokens = []
    for block in PERMISSIVE_PARSER.parse(document):
        tokens += [block, *(block.children or ())]
    return [
        token
        for token in tokens
        if token.type in ("html_block", "html_inline", "image")
        or (token.type == "link_open" and not token.attrs["href"].startswith("https://"))
    ]


@settings(max_examples=150)
@given(hostile_markdown)
@example("[x](javascript:alert(1)) <javascript:alert(1)> ![x](https://example.org/)")
@example("[x]\n\n[x]:\njavascript:alert(1)")
@example('[x](https://example.org/ "`") <script> `')
@example("a|b\n-|-\n`a|<script>`")
@example("- ```\n<script>\n```\n<script>")
def test_no_text_is_unsafe_or_swallows_what_follows(text):
    blocks = (markup.quote(text), markup.line(text), markup.bullets([text, text]))
    table = markup.table([text, "b"], [[text, text]])
    document = markup.document(markup.heading(1, text), *blocks, table, markup.heading(2, "End"))
    assert unsafe_tokens(document) == []
    assert PERMISSIVE_PARSER.render(document).endswith("<h2>End</h2>\n")


@settings(max_examples=300)
@given(hostile_markdown)
@example("[x](https://example.org/)")
@example("_ _ _")
@example("- a\n  ===")
def test_a_line_is_only_a_paragraph_and_a_quote_has_no_heading(text):
    tags = re.findall(r"<(\w+)", PERMISSIVE_PARSER.render(markup.line(text)))
    assert set(tags) <= {"p", "em", "strong", "code"}
    assert not re.search(r"<h\d", PERMISSIVE_PARSER.render(markup.quote(text)))


def test_a_heading_keeps_its_last_hash():
    assert PERMISSIVE_PARSER.render(markup.heading(2, "Use F #")) == "<h2>Use F #</h2>\n"


@pytest.mark.parametrize(
    "text",
    [
        "Use **`List<int>`** or list[int] where a < b; see [the docs](https://example.org/a?b=c).",
        "```html\n<script>go()</script>\n```",
        "1. one\n2. two",
    ],
)
def test_ordinary_formatting_is_untouched(text):
    assert markup.quote(text) == "\n".join(f"> {line}" for line in text.split("\n"))


def test_escaped_text_still_reads_as_it_was_written():
    html = PERMISSIVE_PARSER.render(markup.line("<b>x</b> [a](javascript:b) \x1b[0m"))
    assert html == "<p>&lt;b&gt;x&lt;/b&gt; [a](javascript:b) ␛[0m</p>\n"
