question: Is it safe to run CREATE INDEX on our 40-million-row orders table during the day?
panels:
  quorum: [Morgan, Sam, Jordan]
lines:
  1/*/reply/Morgan/*: >-
    No: use CREATE INDEX CONCURRENTLY. The plain form blocks every write to the table until the
    index is built, which at that size means minutes without orders.
  1/*/reply/Sam/*: >-
    Only with CONCURRENTLY. Without it, inserts and updates wait for the whole build. Afterwards,
    check that the index is valid.
  1/*/reply/Jordan/*: >-
    Yes. Reads go on as usual while the index is built, so customers will not notice.
  1/*/likeness/*:
    say: Two replies call for the concurrent form. The third overlooks writes.
    scores: [{a: 1, b: 2, score: 0.95}, {a: 1, b: 3, score: 0.1}, {a: 2, b: 3, score: 0.1}]
    differences: [Whether a plain CREATE INDEX blocks writes to the table.]
  1/*/plan/*:
    say: The concurrent form needs a little care.
    summary: Build the index concurrently, outside a transaction, and confirm that it is valid.
    components: [A migration for the orders table]
    steps:
      - Write the migration with CREATE INDEX CONCURRENTLY
      - Turn off its surrounding transaction
      - Try it on a copy of the table
      - Run it, and watch for long transactions that hold it up
      - Confirm that the index is valid
    dependencies: [Disk space for the index]
    testing: Insert orders while the copy is being indexed.
    rollback: DROP INDEX CONCURRENTLY.
