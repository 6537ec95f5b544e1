from textual.app import App

from roundtable_tui.tui.widgets.canvas import Sheet


async def test_a_changed_row_is_sent_whole_beside_a_scrollbar():
    """The cell before the scrollbar may hold a letter of a wider drawing."""
    text = "before"
    sheet = Sheet(lambda _: [((text, ""),)] * 30)
    sheet.styles.height = 5
    async with App().run_test() as pilot:
        await pilot.app.mount(sheet)
        await pilot.pause()
        await pilot.pause()
        assert sheet.show_vertical_scrollbar
        text = "after"
        sheet.repaint()
        assert {region.width for region in sheet._repaint_regions} == {sheet.size.width}


async def test_given_a_width_it_has_its_lines_before_its_first_layout():
    sheet = Sheet(lambda width: [((f"{width} wide", ""),)])
    sheet.display = False
    async with App().run_test() as pilot:
        await pilot.app.mount(sheet)
        sheet.display = True
        sheet.offer_width(40)
        sheet.repaint()
        assert sheet.lines == [(("40 wide", ""),)]
