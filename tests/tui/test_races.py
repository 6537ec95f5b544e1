"""Input that comes faster than the app handles it, and work that ends after its screen has."""

from textual import events

from roundtable_tui.tui.browser.preview import Preview
from roundtable_tui.tui.dialogs.live_viewer import LiveViewer
from roundtable_tui.tui.dialogs.questions import Picker
from roundtable_tui.tui.dialogs.stats import StatsViewer
from roundtable_tui.tui.dialogs.viewer import Page, PageHolder, Viewer, make_text_page
from tests.support.app import SMALL, running_app
from tests.support.table import OPTIONS


async def test_a_dialog_closes_only_itself_and_only_once(server):
    async with running_app(size=SMALL) as user:
        app, results = user.app, []
        await app.push_screen(Viewer("Below", "text"))
        picker = Picker("Which?", {"one": "", "two": ""})
        await app.push_screen(picker, results.append)
        await app.push_screen(Viewer("Above", "text"))
        picker.dismiss("one")
        assert (len(app.screen_stack), results) == (4, [])
        app.screen.dismiss()
        await user.wait_until(lambda: results)
        picker.dismiss("two")
        assert (len(app.screen_stack), results) == (2, ["one"])
        app.screen.dismiss()

        await user.press("ctrl+p", *"help")
        await user.wait_for_text("/help")
        app.live.submit = results.append
        palette = app.screen
        await user.wait_until(lambda: palette.query_one("CommandList").highlighted == 0)
        for _ in range(4):
            app.post_message(events.Key("enter", None))
        await user.wait_until(lambda: "/help" in results)
        await user.pilot.pause()
        assert (user.dialog, results) == ("Live", ["one", "/help"])


def post_click(widget, x, y, chain):
    """Queue a click, as on a machine too busy to handle one before the next."""
    on_screen = widget.region.x + x, widget.region.y + y
    click = events.Click(widget, x, y, 0, 0, 1, False, False, False, *on_screen, chain=chain)
    widget.post_message(click)


async def test_a_double_click_opens_one_dialog_and_leaves_it_open(server):
    async with running_app("Which?", OPTIONS, write_up=False) as user:
        await user.wait_until_idle()
        for widget, dialog in (("Panels", "Reader"), ("VerdictCard", "LiveViewer")):
            target = user.app.live.query_one(widget)
            for chain in (1, 2, 3):
                post_click(target, 3, 2, chain)
            await user.wait_until(lambda dialog=dialog: user.dialog == dialog)
            await user.pilot.pause()
            top = user.app.screen
            post_click(top, 0, 0, chain=2)
            await user.pilot.pause()
            assert user.app.screen_stack == [user.app.live, top]
            await user.press("escape")


async def test_a_click_on_a_menu_that_has_just_closed_does_nothing(server):
    async with running_app(size=SMALL) as user:
        await user.press(*"/hel")
        menu = user.app.live.prompt.menu
        await user.wait_for_text("› /help")
        await user.wait_for_frame()
        x, y = menu.content_region.offset - menu.region.offset
        for _ in range(2):
            post_click(menu, x, y, chain=1)
        await user.wait_until(lambda: user.app.live.prompt.text.startswith("/help"))
        await user.pilot.pause()
    assert user.app.crash is None


async def test_a_list_with_no_room_turns_no_page(server):
    async with running_app(size=SMALL) as user:
        app = user.app
        await app.push_screen(Picker("Which?", {"one": "", "two": ""}))
        for list_class in ("Choices", "CommandList"):
            await user.wait_until(lambda name=list_class: app.screen.query(name))
            options = app.screen.query_one(list_class)
            options.styles.height = 0
            await user.wait_until(lambda options=options: not options.scrollable_content_region)
            options.set_options(["one", "two"])
            options.highlighted = 0
            await user.press("pagedown", "pageup", "escape")
            await user.press("ctrl+p")
    assert app.crash is None


async def test_a_reader_outlives_its_turn_and_a_live_viewer_its_page(server, native_clipboard):
    async with running_app("Which?", OPTIONS, size=SMALL, write_up=False) as user:
        app = user.app
        await user.wait_until_idle()
        viewer = LiveViewer("Title", app.feed, lambda width: [], copy=lambda: None)
        await app.push_screen(viewer)
        await viewer.query_one(Page).remove()
        viewer._scroll_to_first_row()
        await viewer.dismiss()

        await user.send("/read Sam")
        await user.wait_for_dialog("Reader")
        app.live.submit("/new debate")
        await user.wait_until(lambda: user.topic is None)
        assert user.dialog == "Reader"
        await user.press("c", "left", "right")
    assert (app.crash, native_clipboard) == (None, [])


async def test_what_has_left_the_screen_is_neither_clicked_nor_drawn(server):
    async with running_app(size=SMALL) as user:
        app = user.app
        await app.push_screen(Viewer("Title", "Some words."))
        await user.wait_for_text("Some words.")
        paragraph = app.screen.query_one("MarkdownParagraph")
        click = events.MouseDown(None, *paragraph.region.offset, 0, 0, 1, False, False, False)
        # This holds back the layout, as a busy machine does.
        with app.batch_update():
            await paragraph.remove()
            await app.on_event(click)

        stats = StatsViewer(app.driver.engine.store, "project", all_projects=True)
        await app.push_screen(stats)
        await stats.query_one(Page).remove()
        stats.action_toggle_scope()
        await user.wait_until(lambda: not stats.workers)

        holder, preview = PageHolder(), Preview()
        await app.screen.mount(holder, preview)
        await preview.remove()
        preview.show_error("It came too late.")
        app.exit()
        await holder.show_page(make_text_page("So did this.", markdown=False))
        assert not holder.children
    assert app.crash is None
