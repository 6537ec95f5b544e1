question: Get the link shortener ready for its first customers.
panels:
  team: [Morgan, Sam, Jordan, Alex, Robin]
implementer: Morgan
cycles: 2
speed: 1.7
lines:
  1/0/proposal/*:
    say: Two things stand between us and a customer.
    options:
      - {title: Look up a code, description: "Add expand(), which gives the address behind a code."}
      - {title: Refuse bad addresses, description: Accept only http and https addresses.}
  1/1/ballot/Sam/*:
    say: We would store a script as happily as an address. That comes first.
    vote: B
    confidence: medium
    reasoning: Unchecked addresses are a way to attack our users.
  1/*/ballot/*:
    say: A link that cannot be followed is no product. Look-up first.
    vote: A
    confidence: high
    reasoning: Nothing else matters until a link can be followed.
  1/*/plan/*:
    say: It is small.
    summary: Add expand() in a module of its own.
    steps: ["Add expand() in lookup.py"]
    testing: Shorten an address, and expand its code.
    rollback: Revert the commit.
  1/*/job/*/*/1:
    say: Added expand().
    write:
      lookup.py: |
        from links import LINKS


        def expand(code):
            return LINKS[code]
  1/*/job/*:
    say: An unknown code now gives None.
    write:
      lookup.py: |
        from links import LINKS


        def expand(code):
            """The address behind the code, or None."""
            return LINKS.get(code)
  1/*/diff_review/Sam/*/1:
    say: A mistyped code raises KeyError, which the visitor would see as a crash.
    accepted: false
    text: "lookup.py: return None for an unknown code."
  2/0/proposal/*:
    say: Links can be followed now, so what they lead to matters.
    options:
      - {title: Refuse bad addresses, description: Accept only http and https addresses.}
      - {title: Count visits, description: Keep a count for each code.}
  2/*/ballot/*:
    say: Now that links can be followed, a bad one can do harm.
    vote: A
    confidence: high
    reasoning: Followable links must be safe ones.
  2/*/plan/*:
    say: One guard.
    summary: Check the scheme before storing an address.
    steps: ["Make shorten() refuse anything but http and https"]
    testing: Shorten a script address, and see it refused.
    rollback: Revert the commit.
  2/*/job/*:
    say: shorten() now checks the scheme.
    write:
      links.py: |
        LINKS = {}


        def shorten(client, url):
            if not url.startswith(("http://", "https://")):
                raise ValueError("Only web addresses can be shortened.")
            code = f"{len(LINKS):x}"
            LINKS[code] = url
            return code
  "[12]/*/diff_review/*":
    say: It does what we agreed, and no more.
    accepted: true
