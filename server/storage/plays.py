"""Many recordings at once, without their samples."""

import sqlite3
from itertools import groupby
from operator import itemgetter

from sealegs.assessment.insights.plays import KINDS, Play, Selection

_EVENTS = f"""SELECT session, station_time_s, kind, CASE kind WHEN 'labels' THEN text ELSE '' END, value FROM events
    WHERE session IN (SELECT value FROM json_each(?)) AND kind IN {KINDS} ORDER BY session, station_time_s, rowid"""


def read_plays(database: sqlite3.Connection, selection: Selection) -> list[Play]:
    """Those whose day, station and name fit, oldest first."""
    cursor = database.cursor()
    cursor.row_factory = None  # plain tuples are much quicker
    rows = cursor.execute(f"SELECT key, {', '.join(Play._fields[:-1])} FROM sessions ORDER BY started_utc, key")
    plays = {key: play for key, *about in rows if selection.admits(play := Play._make([*about, ()]))}
    for key, own in groupby(cursor.execute(_EVENTS, (str(list(plays)),)), itemgetter(0)):
        plays[key] = plays[key]._replace(events=[row[1:] for row in own])
    return list(plays.values())
