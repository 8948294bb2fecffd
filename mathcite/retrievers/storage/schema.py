"""The catalogue's tables. A new library goes through every step, as an old one goes through those that it lacks."""

# Passage and formula ids only ever grow, so an index records the last that it has, and `removed` lists what
# it must drop.
_FIRST = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, collection TEXT NOT NULL, fingerprint TEXT NOT NULL,
    wants_vectors INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS files_by_collection ON files (collection);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, record_id TEXT,
    title TEXT NOT NULL, url TEXT, credit TEXT, question TEXT NOT NULL, tags TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS documents_by_file ON documents (file);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, collection TEXT NOT NULL, kind TEXT NOT NULL,
    heading TEXT NOT NULL, line INTEGER NOT NULL, digest BLOB NOT NULL, in_store INTEGER NOT NULL DEFAULT 0,
    text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS passages_by_document ON passages (document);
CREATE INDEX IF NOT EXISTS passages_by_key ON passages (key);
CREATE INDEX IF NOT EXISTS passages_by_digest ON passages (digest);
CREATE INDEX IF NOT EXISTS passages_to_store ON passages (id) WHERE NOT in_store;
CREATE TABLE IF NOT EXISTS formulas (
    id INTEGER PRIMARY KEY AUTOINCREMENT, collection TEXT NOT NULL, latex TEXT NOT NULL,
    unread INTEGER NOT NULL DEFAULT 0, UNIQUE (collection, latex));
CREATE TABLE IF NOT EXISTS occurrences (
    formula INTEGER NOT NULL REFERENCES formulas, passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    count INTEGER NOT NULL, PRIMARY KEY (formula, passage)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS occurrences_by_passage ON occurrences (passage);
CREATE TABLE IF NOT EXISTS vectors (digest BLOB NOT NULL, embedder TEXT NOT NULL, vector BLOB NOT NULL,
    UNIQUE (digest, embedder));
CREATE TABLE IF NOT EXISTS removed (place TEXT NOT NULL, id INTEGER NOT NULL, collection TEXT NOT NULL);
CREATE TRIGGER IF NOT EXISTS passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO removed VALUES ('passages', old.id, old.collection);
    INSERT INTO removed SELECT 'vectors', old.id, old.collection WHERE old.in_store;
END;
CREATE TRIGGER IF NOT EXISTS formula_removed AFTER DELETE ON formulas BEGIN
    INSERT INTO removed VALUES ('formulas', old.id, old.collection);
END;
"""
# `via` is what was added to bring a file in, if that is not the file or its folder. A `line` of 0 is none.
_PLACES_AND_LINKS = """
ALTER TABLE files ADD via TEXT;
CREATE INDEX files_by_via ON files (via) WHERE via IS NOT NULL;
ALTER TABLE documents ADD member TEXT;
ALTER TABLE documents ADD votes INTEGER;
ALTER TABLE documents ADD accepted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE passages ADD number TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD page INTEGER;
ALTER TABLE passages ADD seconds REAL;
ALTER TABLE passages ADD origin TEXT NOT NULL DEFAULT 'written';
ALTER TABLE passages ADD continues INTEGER NOT NULL DEFAULT 0;
ALTER TABLE passages ADD url TEXT;
ALTER TABLE formulas ADD unknown_command TEXT;
CREATE TABLE names (
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE, role TEXT NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (passage, role, name)) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name, role);
CREATE TABLE meanings (
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE, start INTEGER NOT NULL, symbol TEXT NOT NULL,
    latex TEXT NOT NULL, phrase TEXT NOT NULL, is_stated INTEGER NOT NULL,
    PRIMARY KEY (passage, start, symbol)) WITHOUT ROWID;
CREATE INDEX meanings_by_symbol ON meanings (symbol);
CREATE TABLE originals (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, seconds REAL, data BLOB NOT NULL);
CREATE INDEX originals_by_document ON originals (document);
"""
# At most one row: what `mathcite train` has learned.
_SPACES = """
CREATE TABLE spaces (data BLOB NOT NULL);
"""
STEPS = (_FIRST, _PLACES_AND_LINKS, _SPACES)
FORMAT = len(STEPS)
