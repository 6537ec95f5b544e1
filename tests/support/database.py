"""Reach into the store's file, as damage or an older version would."""

import sqlite3
from contextlib import closing

from roundtable_tui.config.paths import database_file


def run_sql(statement):
    with closing(sqlite3.connect(database_file(), isolation_level=None)) as sql:
        return sql.execute(statement).fetchall()
