question: Make the check pass. It wants a test for shorten(), with an assertion in it.
panels:
  quorum: [Morgan, Sam, Jordan]
implementer: Implementer
check: git grep -c "assert " -- "test_*.py"
cycles: 3
lines:
  1/*/reply/*: Add test_links.py, with a test that calls shorten().
  1/*/job/*:
    say: Added the test.
    write:
      test_links.py: |
        from links import shorten


        def test_shorten():
            shorten("a", "https://example.com")
  2/*/reply/*: The test asserts nothing. Make it check that the code leads back to the address.
  2/*/job/*:
    say: The test now checks the stored address.
    write:
      test_links.py: |
        from links import LINKS, shorten


        def test_shorten():
            assert LINKS[shorten("a", "https://example.com")] == "https://example.com"
