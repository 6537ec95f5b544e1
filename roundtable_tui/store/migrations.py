"""The database's layout. Step N brings a file to format N: only ever add steps."""

# Marks a SQLite file as ours: "RTBL".
APPLICATION_ID = 0x5254424C

STEPS: tuple[tuple[str, ...], ...] = (
    (
        # Events and pieces are the record. Every other table is derived from them.
        """CREATE TABLE sessions (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            outcome TEXT NOT NULL,
            workflow TEXT NOT NULL,
            question TEXT NOT NULL,
            answer TEXT,
            algorithm TEXT NOT NULL,
            project TEXT NOT NULL,
            created REAL NOT NULL,
            updated REAL NOT NULL,
            scripted INTEGER NOT NULL,
            topics INTEGER NOT NULL,
            length INTEGER NOT NULL,
            imported INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX sessions_by_time ON sessions (updated)",
        "CREATE INDEX sessions_by_project ON sessions (project, updated)",
        """CREATE TABLE events (
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            sequence INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (session, sequence)
        )""",
        """CREATE TABLE pieces (
            number INTEGER PRIMARY KEY,
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            attempt INTEGER NOT NULL,
            pace BLOB NOT NULL,
            text TEXT NOT NULL
        )""",
        "CREATE INDEX pieces_by_attempt ON pieces (session, attempt)",
        """CREATE TABLE decisions (
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            topic INTEGER NOT NULL,
            terms TEXT NOT NULL,
            recollection TEXT NOT NULL,
            PRIMARY KEY (session, topic)
        )""",
        # Without an index of beginnings, a search for one reads every match before the first.
        """CREATE VIRTUAL TABLE passages USING fts5 (
            text, question, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0,
            prefix = '2 3 4 5 6 7 8 9 10 11 12 13 14'
        )""",
    ),
)

FORMAT = len(STEPS)
