"""The session browser: search stored sessions, then open, replay, fork, export or delete one."""
