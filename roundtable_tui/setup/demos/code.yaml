question: One client is flooding our link shortener. How should we rate-limit it?
panels:
  code: [Morgan, Sam, Jordan]
implementer: Implementer
check: git grep -c "def test_" -- "*.py"
speed: 1.2
lines:
  1/0/proposal/*:
    say: Three ways, from the least machinery to the most.
    options:
      - title: Fixed window in memory
        description: Count each client's requests by the minute in a dictionary.
        rationale: Ten lines, and no new service.
        trade_offs: A client can burst twice its limit across a minute's edge.
        complexity: low
        risks: The counts are lost at each restart.
      - title: Token bucket in Redis
        description: Keep a bucket for each client in Redis, refilled by a script.
        rationale: Smooth limits that hold across servers.
        trade_offs: One more service in the path of every request.
        complexity: medium
        risks: An outage of Redis stops all shortening.
      - title: Limit at the gateway
        description: Let the load balancer limit each address.
        rationale: No code to write.
        trade_offs: It sees addresses, not clients.
        complexity: low
        risks: One office behind one address is throttled as a whole.
  1/1/ballot/Sam/*:
    say: A fixed window lets the flood through at every minute's edge, which is our very problem.
    vote: B
    confidence: medium
    reasoning: Only a bucket stops bursts.
  1/1/ballot/*:
    say: We run one process. Redis would be the largest part of the system, for one counter.
    vote: A
    confidence: high
    reasoning: One process needs no shared store.
  1/*/alternative/*:
    say: What I need is the bucket, not Redis. A bucket fits in a dictionary just as well.
    options:
      - title: Token bucket in memory
        description: Keep a bucket for each client in a dictionary, refilled as time passes.
        rationale: Stops bursts with no new service.
        trade_offs: Needs a shared store once there is a second server.
        complexity: low
        risks: The buckets refill at each restart.
  1/*/ballot/*:
    say: This stops the bursts and adds nothing to run. I have no objection left.
    vote: D
    confidence: high
    reasoning: It stops bursts and adds no service.
  1/*/plan/*:
    say: Five small steps.
    summary: Add an in-memory token bucket for each client, and refuse requests when it is empty.
    components: [limits.py, links.py]
    steps:
      - Name the rate and the burst size in settings.py
      - Add the token bucket in limits.py
      - Add a TooManyRequests error in errors.py
      - Make shorten() take a token first
      - Document the limit in the README
    dependencies: [None beyond the standard library]
    testing: Drain a bucket, and see the next request refused.
    rollback: Revert the branch; nothing is stored.
  1/*/job/*/*/1:
    say: Named the two numbers.
    write:
      settings.py: |
        PER_SECOND = 2
        BURST = 10
  1/*/job/*/*/2:
    say: Added the bucket, which refills lazily.
    write:
      limits.py: |
        import time

        from settings import BURST, PER_SECOND

        BUCKETS = {}


        def take_token(client):
            now = time.monotonic()
            tokens, then = BUCKETS.get(client, (BURST, now))
            tokens = min(BURST, tokens + (now - then) * PER_SECOND)
            BUCKETS[client] = (tokens - 1 if tokens >= 1 else tokens, now)
            return tokens >= 1
  1/*/job/*/*/3:
    say: Added the error.
    write:
      errors.py: |
        class TooManyRequests(Exception):
            """The client has used up its tokens."""
  1/*/job/*/*/4:
    say: shorten() now asks the bucket first.
    write:
      links.py: |
        from errors import TooManyRequests
        from limits import take_token

        LINKS = {}


        def shorten(client, url):
            if not take_token(client):
                raise TooManyRequests(client)
            code = f"{len(LINKS):x}"
            LINKS[code] = url
            return code
  1/*/job/*/*/5:
    say: Documented the limit.
    write:
      README.md: |
        # Shortlinks

        Turns long addresses into short codes.
        A client may make 10 requests at once, and 2 a second after that.
  1/*/job/*:
    say: The check looks for tests and found none. Added one for the bucket.
    write:
      test_limits.py: |
        from limits import take_token


        def test_the_eleventh_request_is_refused():
            assert all(take_token("a") for _ in range(10))
            assert not take_token("a")
