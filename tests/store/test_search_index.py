import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roundtable_tui.config.paths import database_file
from roundtable_tui.store.sessions import Store
from tests.support.records import Record


@pytest.mark.parametrize(
    "words",
    ["postgres", "ORDERS database", "cafe", "orders replicas", "缓存", "数据库", "redis", "c++"],
)
async def test_a_session_is_found_by_its_question_options_and_replies(store, words):
    record = Record().ask("Which database for the Café orders?", ["PostgreSQL", "C++ files"])
    id = await record.round(says="Read replicas help. 我们用Redis做缓存和数据库。").keep(store)
    await Record().ask("Tabs or spaces? 存在缓慢", ["Tabs"]).round().keep(store)
    assert [hit.listing.session for hit in await store.search(words)] == [id]


async def test_each_session_has_one_hit_newest_first_with_the_text_around_the_match(store):
    reply = "Before. " * 50 + "The sharding 分片键 is wrong. " + "After. " * 50
    ids = [await Record().ask().round(says=reply).keep(store) for _ in range(3)]
    hits = await store.search("shard", limit=2)
    assert [hit.listing.session for hit in hits] == [ids[2], ids[1]]
    assert hits[0].snippet.startswith("…Before.")
    assert "The sharding 分片键 is wrong." in hits[0].snippet
    assert len(hits[0].snippet) <= 160
    assert await store.search("shard zebra") == []


async def test_query_syntax_is_only_text(store):
    await Record().ask('Is "NOT NULL" near text:x OR not?').keep(store)
    for words in ('"NOT NULL', "NEAR(", "text:x", "OR", "-null", "^null*"):
        assert len(await store.search(words)) == 1
    for words in ("", '"', "*", "null OR zebra", "'; DROP TABLE sessions; --"):
        assert await store.search(words) == []


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from('"*():^ \0缓a')))
def test_any_text_is_a_safe_search(words):
    async def search():
        async with Store(database_file()) as store:
            return await store.search(words)

    assert asyncio.run(search()) == []
