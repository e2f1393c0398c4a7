"""What a station keeps on disk: its state, and the results and frames that the server does not have yet."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")
Row = dict[str, Any]

# Past this, results still wait for the server, but without their frames.
MOST_FRAME_BYTES = 2 * 10**9
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS results (
    id TEXT NOT NULL UNIQUE,
    -- waiting, frame_wanted, or refused. What the server has whole is deleted.
    status TEXT NOT NULL DEFAULT 'waiting',
    refusal TEXT,
    row TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS results_by_status ON results (status);
CREATE TABLE IF NOT EXISTS frames (
    id TEXT PRIMARY KEY REFERENCES results (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BLOB NOT NULL
);
"""


class Frame(NamedTuple):
    id: str
    name: str
    content: bytes


class Store:
    """Each method is one transaction, which is on disk when it returns."""

    def __init__(self, home: Path) -> None:
        # The state holds the station's token.
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home = home
        self._lock = threading.Lock()
        self._database = sqlite3.connect(home / "station.sqlite3", timeout=30, check_same_thread=False)
        self._database.executescript(SCHEMA)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def get(self, kind: type[T]) -> T | None:
        """The one saved value of this type."""
        with self._transaction() as database:
            found = database.execute("SELECT value FROM state WHERE key = ?", [kind.__name__]).fetchone()
        return found and msgspec.json.decode(found[0], type=kind)

    def put(self, *values: object) -> None:
        rows = [(type(value).__name__, msgspec.json.encode(value)) for value in values]
        with self._transaction() as database:
            database.executemany("REPLACE INTO state VALUES (?, ?)", rows)

    def add(self, row: Row, frame: bytes | None) -> None:
        """Adding a result whose id is still here changes nothing."""
        with self._transaction() as database:
            if frame:
                [used] = database.execute("SELECT total(length(content)) FROM frames").fetchone()
                frame = frame if used + len(frame) <= MOST_FRAME_BYTES else None
            encoded = json.dumps(row | {"has_frame": bool(frame)})
            added = database.execute(
                "INSERT OR IGNORE INTO results (id, row) VALUES (?, ?)", [row["id"], encoded]
            )
            if frame and added.rowcount:
                database.execute("INSERT INTO frames VALUES (?, ?, ?)", [row["id"], row["file"], frame])

    def waiting(self, most: int) -> list[Row]:
        """The oldest first."""
        with self._transaction() as database:
            query = "SELECT row FROM results WHERE status = 'waiting' ORDER BY rowid LIMIT ?"
            return [json.loads(row) for [row] in database.execute(query, [most])]

    def mark_sent(self, ids: Collection[str], wanted: Collection[str], refused: Mapping[str, str]) -> None:
        with self._transaction() as database:
            for id in ids:
                if id in refused or id in wanted:
                    status = "refused" if id in refused else "frame_wanted"
                    change = "UPDATE results SET status = ?, refusal = ? WHERE id = ?"
                    database.execute(change, [status, refused.get(id), id])
                else:
                    database.execute("DELETE FROM results WHERE id = ?", [id])
            # The server may want the frame of a result that was sent twice, and that no longer has one.
            database.execute(
                "DELETE FROM results WHERE status = 'frame_wanted' AND id NOT IN (SELECT id FROM frames)"
            )

    def wanted_frame(self) -> Frame | None:
        with self._transaction() as database:
            query = (
                "SELECT frames.* FROM results JOIN frames USING (id) WHERE status = 'frame_wanted' LIMIT 1"
            )
            found = database.execute(query).fetchone()
        return found and Frame(*found)

    def retry_refused(self) -> None:
        with self._transaction() as database:
            database.execute("UPDATE results SET status = 'waiting' WHERE status = 'refused'")

    def counts(self) -> dict[str, int]:
        with self._transaction() as database:
            found = dict(database.execute("SELECT status, count(*) FROM results GROUP BY status"))
        return {
            "results_waiting": found.get("waiting", 0),
            "frames_waiting": found.get("frame_wanted", 0),
            "results_refused": found.get("refused", 0),
        }

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            yield self._database
