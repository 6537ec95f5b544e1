from roundtable_tui.markdown import bullet_list, code_block, join_paragraphs, numbered_list


def test_lists_have_one_item_on_each_line():
    assert bullet_list(["a", "b"]) == "- a\n- b"
    assert numbered_list(["a", "b"]) == "1. a\n2. b"


def test_code_cannot_close_its_own_block():
    assert code_block("x = 1", "python") == "```python\nx = 1\n```"
    assert code_block("```\nx") == "````\n```\nx\n````"


def test_empty_paragraphs_are_left_out():
    assert join_paragraphs("", "a", "", "b") == "a\n\nb"
