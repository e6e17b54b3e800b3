BEGIN TRANSACTION;
CREATE TABLE decisions (
        id INTEGER PRIMARY KEY CHECK (id > 0),
        action TEXT NOT NULL CHECK (action IN ('confirm', 'edit', 'cut', 'source', 'undo')),
        who TEXT NOT NULL CHECK (who <> ''),
        "when" TEXT NOT NULL,
        why TEXT NOT NULL CHECK (why <> ''),
        document TEXT NOT NULL,
        original TEXT NOT NULL,
        claim TEXT NOT NULL,
        fingerprints TEXT NOT NULL,
        edits TEXT NOT NULL,
        source TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES decisions
    );
INSERT INTO "decisions" VALUES(1,'confirm','Ada','2026-12-25T18:57:52.167759+00:00','I have seen the hives','note.md','d692f862e93e70b3c6bc2122128b25f7d05e27d24d18444660e2b713b8e618c9','Ada Quill keeps bees','["b11abd06f95231075129af55e9329535939043cf4e55631f50562216e2ab6d87"]','[]','',NULL);
INSERT INTO "decisions" VALUES(2,'cut','Ada','2026-12-25T18:57:52.841794+00:00','Cut in review.','note.md','d692f862e93e70b3c6bc2122128b25f7d05e27d24d18444660e2b713b8e618c9','The shop opened in 1931','[]','[{"start": 28, "end": 53, "was": "The shop opened in 1931. ", "now": "", "kind": "cut", "source": "", "fallback": null, "text_sha256": "a265f60e3a7ada8b5a237cd5e41abd4f8b0ae00ce64084b24a7dbecc99e37c3b", "visible_before": 21}]','',NULL);
INSERT INTO "decisions" VALUES(3,'undo','Ada','2026-12-25T18:57:52.975664+00:00','Undone in review.','note.md','d692f862e93e70b3c6bc2122128b25f7d05e27d24d18444660e2b713b8e618c9','The shop opened in 1931','[]','[]','',2);
INSERT INTO "decisions" VALUES(4,'edit','Ada','2026-12-25T18:57:53.852775+00:00','As suggested: kites.csv','note.md','d692f862e93e70b3c6bc2122128b25f7d05e27d24d18444660e2b713b8e618c9','There are 8 kites','[]','[{"start": 19, "end": 20, "was": "8", "now": "3", "kind": "replace", "source": "kites.csv", "fallback": null, "text_sha256": "a265f60e3a7ada8b5a237cd5e41abd4f8b0ae00ce64084b24a7dbecc99e37c3b", "visible_before": 14}]','',NULL);
CREATE INDEX by_document ON decisions (document);
CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER no_replace BEFORE INSERT ON decisions
        WHEN EXISTS (SELECT 1 FROM decisions WHERE id = NEW.id OR undoes = NEW.undoes) BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
COMMIT;
PRAGMA user_version = 1;
