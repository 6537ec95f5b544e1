import pytest

from roundtable_tui.workflows.quorum.equality import are_equal


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Yes.", "yes"),
        ("YES!", "**Yes**"),
        ("B.", "b"),
        ("42.", "42"),
        ("Да.", "да"),
        ("是。", "是"),
        ("Use Redis.", "use redis"),
        ("Use Redis.", "USE   REDIS!"),
        ("Use Redis", "use Redis"),
        ("Use Redis", "# Use `Redis`"),
        ("Use Redis", "- Use **Redis**."),
        ("Use Redis", '"Use Redis."'),
        ("Don’t merge it", "don't merge it."),
        ("Yes.\n\nIt is safe.", "Yes. It is safe"),
        ("Use Node.js.", "Use Node.js"),
        ("Use C++.", "Use **C++**"),
        ("Allow 5 MB.", "allow 5 MB"),
        ("git branch -d old", "`git branch -d old`"),
        ("if a:\n    b()", "```python\r\nif a:\r\n    b()\r\n```"),
    ],
)
def test_style_does_not_matter(one, other):
    assert are_equal(one, other) and are_equal(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        # Case.
        ("git branch -d old", "git branch -D old"),
        ("Run `ls -r`.", "run `ls -R`"),
        ("git checkout Main", "git checkout main"),
        ("Rename it to User.", "Rename it to user."),
        ("Set DEBUG", "set debug"),
        ("userId", "userid"),
        ("README.md", "readme.md"),
        ("/srv/Data", "/srv/data"),
        ("X = 1", "x = 1"),
        ("`User`", "`user`"),
        ("```\nTrue\n```", "```\ntrue\n```"),
        ("Maße", "Masse"),
        # Units.
        ("5 mb", "5 MB"),
        ("5mb", "5MB"),
        ("Mb", "mb"),
        ("Allow 5 Mbit", "allow 5 mbit"),
        # Spacing.
        ("if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("all:\n\tmake", "all:\n    make"),
        ("make clean\nmake", "make clean make"),
        ("rm -rf /tmp/x", "rm -rf / tmp/x"),
        ('split("  ")', 'split(" ")'),
        # Signs and punctuation.
        ("5", "-5"),
        ("5", "- 5"),
        ("5", "5!"),
        ("5", '"5"'),
        ("1.5", "15"),
        ("C", "C++"),
        ("Yes", "Yes?"),
        ("No, merge it", "No merge it"),
        ("Run git add .", "Run git add"),
        ("cd ..", "cd ."),
        (":q!", ":q"),
        ("echo 'a'", "echo 'a"),
        # What only looks like Markdown.
        ("a*b", "ab"),
        ("a **b** c", "a b c"),
        ("rm *tmp*", "rm tmp"),
        ("*test*", "test"),
        ("__init__", "init"),
        ("echo `date`", "echo date"),
        ("# import os", "import os"),
        ("keys:\n- a", "keys:\na"),
    ],
)
def test_whatever_could_matter_does(one, other):
    assert not are_equal(one, other) and not are_equal(other, one)
