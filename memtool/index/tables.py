"""The cache's tables, and how a record goes in and comes out."""

import json
import re
import sqlite3
import string
from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from memtool.index.filters import facets_of
from memtool.index.sections import sections_of
from memtool.records.links import name_key, names_of
from memtool.records.record import Problem, Record, Relation

# A term this long may be a compound, such as "Datenbankverbindung", that a shorter word should find.
MIN_COMPOUND_LENGTH = 9
# Starting a statement costs as much as storing a row does.
ROWS_PER_INSERT = 50

_LONG_WORD = re.compile(rf" ([^ ]{{{MIN_COMPOUND_LENGTH},}})")
_PUNCTUATION = string.punctuation.replace('"', "").replace("'", "''")
# `records` and `sections` are narrow, since a search joins them to every match.
SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (file INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp INTEGER, digest TEXT);
CREATE TABLE problems (file INTEGER, line INTEGER, message TEXT, severity TEXT);
CREATE INDEX problems_by_file ON problems (file);
CREATE TABLE records (
    file INTEGER PRIMARY KEY, path TEXT, id TEXT, kind TEXT, type TEXT, status TEXT, current INTEGER,
    project TEXT, profile TEXT, conversation TEXT, created REAL, date REAL, importance INTEGER);
CREATE INDEX records_by_id ON records (id, path);
CREATE INDEX records_by_kind ON records (kind);
CREATE INDEX records_in_turn ON records (conversation, created, path) WHERE conversation IS NOT NULL;
CREATE TABLE contents (file INTEGER PRIMARY KEY, facets TEXT, record TEXT);
CREATE TABLE names (file INTEGER, name TEXT, rank INTEGER, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name);
CREATE TABLE links (file INTEGER, name TEXT, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE TABLE sections (
    section INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER, position INTEGER, length INTEGER);
CREATE INDEX sections_by_file ON sections (file, position);
CREATE TABLE passages (
    section INTEGER PRIMARY KEY, terms TEXT, about_terms TEXT, text TEXT, heading TEXT, about TEXT);
CREATE TABLE tokens (section INTEGER PRIMARY KEY, ids BLOB);
CREATE TABLE sketches (first INTEGER PRIMARY KEY, bits BLOB);
CREATE TABLE spellings (word TEXT PRIMARY KEY, ids BLOB) WITHOUT ROWID;
CREATE TABLE compounds (term TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE keywords USING fts5 (terms, content='', tokenize="ascii tokenchars '{_PUNCTUATION}'");
INSERT INTO keywords (keywords, rank) VALUES ('hashsize', 16000000);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (keywords, 'row')
"""
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a JSON list, so that SQLite's limit on parameters does not apply."""

Rows = dict[str, list[tuple[Any, ...]]]
"""A batch by table, with files and sections numbered from 1. Plain values, to pass between processes."""

_FIELDS = [each.name for each in fields(Record)]
_values = attrgetter(*_FIELDS)
_encode = json.JSONEncoder(default=datetime.isoformat, check_circular=False, separators=(",", ":")).encode


class ReadFile(NamedTuple):
    path: str
    stamp: int
    digest: str
    record: Record | None
    problems: list[Problem]


def get_meta(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_meta(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def last_section(db: sqlite3.Connection) -> int:
    """Numbers are never used twice, so a section's number is also its row among the vectors."""
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0])


def rows_of(files: list[ReadFile]) -> Rows:
    numbered = list(enumerate(files, 1))
    records = [(file, each.record) for file, each in numbered if each.record]
    sections = [
        (file, position, section)
        for file, record in records
        if record.kind != "tombstone" and record.status != "deleted"
        for position, section in enumerate(sections_of(record))
    ]
    return {
        "files": [(file, each.path, each.stamp, each.digest) for file, each in numbered],
        "problems": [(file, *problem[1:]) for file, each in numbered for problem in each.problems],
        "records": [(file, *_columns(record)) for file, record in records],
        "contents": [(file, facets_of(record), _encode(_values(record))) for file, record in records],
        "names": [(file, name, rank) for file, each in records for rank, name in enumerate(names_of(each))],
        # Lifting a record by the links in its text only ever worsened the ranking of decision records.
        "links": [
            (file, name_key(link.target))
            for file, each in records
            for link in each.relations
            if not link.inline
        ],
        "sections": [(n, file, at, each.terms.count(" ")) for n, (file, at, each) in enumerate(sections, 1)],
        "passages": [(n, *section) for n, (_, _, section) in enumerate(sections, 1)],
    }


def _columns(record: Record) -> tuple[object, ...]:
    created, date = record.created, record.date
    return (
        *(record.path, record.id, record.kind, record.type.casefold(), record.status, int(record.current)),
        *(record.project and record.project.casefold(), record.profile.casefold(), record.conversation),
        *(created.timestamp() if created else 0, date and date.timestamp(), record.importance),
    )


def insert_rows(db: sqlite3.Connection, rows: Rows) -> None:
    """The batch's numbers go on from the cache's last ones."""
    (last_file,) = db.execute("SELECT coalesce(max(file), 0) FROM files").fetchone()
    file, section = f"? + {last_file}", f"? + {last_section(db)}"
    numbers = {"sections": [section, file], "passages": [section]}
    for table, its_rows in rows.items():
        if its_rows:
            first = numbers.get(table, [file])
            _insert(db, table, its_rows, ", ".join([*first, *"?" * (len(its_rows[0]) - len(first))]))
    keywords = [(number, about + terms) for number, terms, about, *_ in rows["passages"]]
    db.executemany(f"INSERT INTO keywords (rowid, terms) VALUES ({section}, ?)", keywords)
    words = set(_LONG_WORD.findall(" ".join(terms for _, terms in keywords)))
    compounds = json.dumps(list(filter(str.isalpha, words)))
    db.execute("INSERT OR IGNORE INTO compounds SELECT value FROM json_each(?)", (compounds,))


def _insert(db: sqlite3.Connection, table: str, rows: list[tuple[Any, ...]], values: str) -> None:
    for start in range(0, len(rows), ROWS_PER_INSERT):
        some = rows[start : start + ROWS_PER_INSERT]
        sql = f"INSERT OR IGNORE INTO {table} VALUES " + ", ".join([f"({values})"] * len(some))
        db.execute(sql, list(chain.from_iterable(some)))


def delete_files(db: sqlite3.Connection, files: list[int]) -> None:
    listed = (json.dumps(files),)
    theirs = f"section IN (SELECT section FROM sections WHERE file {AMONG})"
    db.execute(
        "INSERT INTO keywords (keywords, rowid, terms) "
        f"SELECT 'delete', section, about_terms || terms FROM passages WHERE {theirs} ORDER BY section",
        listed,
    )
    for table in ("passages", "tokens"):
        db.execute(f"DELETE FROM {table} WHERE {theirs}", listed)
    for table in ("sections", "links", "names", "contents", "records", "problems", "files"):
        db.execute(f"DELETE FROM {table} WHERE file {AMONG}", listed)


def select_records(db: sqlite3.Connection, where: str, parameters: Iterable[object] = ()) -> list[Record]:
    sql = f"SELECT record FROM records JOIN contents USING (file) WHERE {where}"
    found = [_unpack(packed) for (packed,) in db.execute(sql, tuple(parameters))]
    return sorted(found, key=lambda record: record.path)


def resolve_file(db: sqlite3.Connection, target: str) -> int | None:
    """Chooses as `records.links.Resolver` does."""
    by_id = "SELECT file FROM records WHERE id = ? ORDER BY path LIMIT 1"
    by_name = "SELECT file FROM names JOIN records USING (file) WHERE name = ? ORDER BY rank, path LIMIT 1"
    row = db.execute(by_id, (target,)).fetchone() or db.execute(by_name, (name_key(target),)).fetchone()
    return row[0] if row else None


def _unpack(packed: str) -> Record:
    try:
        values = dict(zip(_FIELDS, json.loads(packed), strict=True))
        for name in ("created", "updated"):
            values[name] = values[name] and datetime.fromisoformat(values[name])
        for name in ("tags", "applies_to", "refs", "superseded_by"):
            values[name] = tuple(values[name])
        values["relations"] = tuple(Relation(*each) for each in values["relations"])
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a cached record is damaged") from error
    return Record(**values)
