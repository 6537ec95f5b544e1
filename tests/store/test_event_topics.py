from roundtable_tui.session import events as e
from roundtable_tui.store.event_topics import pair_with_topics
from tests.support.records import Record


def test_an_event_is_about_the_topic_that_it_names_or_else_the_latest_at_the_time():
    record = Record().ask("First?").add(e.PersonSpoke(text="On the first"))
    session = record.ask("Second?").add(e.PersonSpoke(topic=1, text="On the first again")).session
    first, second = session.topics
    topics = [topic for _, topic in pair_with_topics(session, session.log)]
    assert topics == [None, first, first, second, first]


async def test_an_event_that_names_an_earlier_topic_is_indexed_under_it(store):
    record = Record().ask("Which queue?").round().ask("Which font?").round()
    id = await record.keep(store)
    assert await store.recall("", "Which queue?")
    record.add(e.TopicReopened(topic=1)).add(e.PersonSpoke(topic=1, text="Mind the backlog"))
    await store.append(id, record.session, record.session.log[-2:])
    assert await store.recall("", "Which queue?") == ()
    assert await store.search("queue backlog")
    assert await store.search("font backlog") == []
