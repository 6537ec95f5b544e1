"""Turn ballots into a verdict. The package is pure: it does no I/O and reads no clock.

`judge.judge(algorithm, facts)` is the entry point. Its inputs are defined in `algorithm` and
`facts`, and its result in `verdict`. It works in three steps:

1. `counting` turns the seats' votes into a position for each panel, and those into a winner.
2. `concerns` finds the standing of each concern under the algorithm's rules.
3. `blockers` lists what keeps the winner from being decided. The gravest one sets the outcome.
"""
