BEGIN TRANSACTION;
CREATE TABLE decisions (
        id INTEGER PRIMARY KEY CHECK (id > 0),
        action TEXT NOT NULL CHECK (action IN (
            'confirm', 'dismiss', 'ask', 'choose', 'define', 'edit', 'cut', 'source', 'undo')),
        who TEXT NOT NULL CHECK (who <> ''),
        "when" TEXT NOT NULL,
        why TEXT NOT NULL CHECK (why <> ''),
        document TEXT NOT NULL,
        original TEXT NOT NULL,
        claim TEXT NOT NULL,
        fingerprints TEXT NOT NULL,
        edits TEXT NOT NULL,
        source TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES decisions,
        question TEXT NOT NULL DEFAULT 'null',
        definition TEXT NOT NULL DEFAULT 'null'
    );
INSERT INTO "decisions" VALUES(1,'choose','Ada','2027-01-01T04:16:11.270561+00:00','Chosen in review.','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','Revenue in the North was 400','[]','[]','',NULL,'{"query": "", "assertions": [{"ask": "value", "figure": {"function": "sum", "table": "orders", "of": "orders.total", "where": [{"of": "orders.region", "op": "is", "values": ["North"]}, {"of": "orders.status", "op": "is_not", "values": ["refunded"]}], "without": [], "per": "", "having": [], "then": ""}, "baseline": null, "order": "highest", "position": 1, "allows_ties": false, "negated": false, "queries": [], "unit": "", "answer": "400"}], "asks": "What is the sum of total in orders where region is North and status is not refunded?", "frame": ["Revenue in the North was", ""], "results": ["400"], "headings": ["Orders", ""], "periods": [], "held": true}','null');
INSERT INTO "decisions" VALUES(2,'undo','Ada','2027-01-01T04:16:11.429248+00:00','Undone in review.','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','Revenue in the North was 400','[]','[]','',1,'null','null');
INSERT INTO "decisions" VALUES(3,'define','Ada','2027-01-01T04:16:11.774848+00:00','Chosen in review.','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','Revenue in the North was 400','[]','[]','',NULL,'{"query": "", "assertions": [{"ask": "value", "figure": {"function": "sum", "table": "orders", "of": "orders.total", "where": [{"of": "orders.region", "op": "is", "values": ["North"]}, {"of": "orders.status", "op": "is_not", "values": ["refunded"]}], "without": [], "per": "", "having": [], "then": ""}, "baseline": null, "order": "highest", "position": 1, "allows_ties": false, "negated": false, "queries": [], "unit": "", "answer": "400"}], "asks": "What is the sum of total in orders where region is North and status is not refunded?", "frame": ["Revenue in the North was", ""], "results": ["400"], "headings": ["Orders", ""], "periods": [], "held": true}','{"term": "revenue", "meaning": "sum of orders.total where orders.status is not refunded", "ruled_on": ["orders.status"], "kept_by": ""}');
INSERT INTO "decisions" VALUES(4,'edit','Ada','2027-01-01T04:16:11.996126+00:00','As suggested: /home/ada/shop/orders.csv','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','There are 9 orders','[]','[{"start": 50, "end": 51, "was": "9", "now": "6", "kind": "replace", "source": "/home/ada/shop/orders.csv", "fallback": null, "text_sha256": "fb2e8654423d16d9d6273a09d166bd77ca788e6f43760e1c9382791a57a276e5", "visible_before": 39}]','',NULL,'null','null');
INSERT INTO "decisions" VALUES(5,'ask','Ada','2027-01-01T04:16:12.351773+00:00','It is of refunds','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','The highest total in the South was 70','[]','[]','',NULL,'{"query": "SELECT max(total) FROM orders WHERE region = ''South'' AND status = ''refunded''", "assertions": [], "asks": "", "frame": ["The highest total in the South was", ""], "results": ["70"], "headings": ["Orders", ""], "periods": [], "held": true}','null');
INSERT INTO "decisions" VALUES(6,'dismiss','Ada','2027-01-01T04:16:12.619220+00:00','Not a claim.','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','Orla Penn keeps bees','["99d9ad3fd564878e062e9b55bde1869eddaf4180a40d557e9b9b0579261cc17b"]','[]','',NULL,'null','null');
INSERT INTO "decisions" VALUES(7,'confirm','Ada','2027-01-01T04:16:12.646443+00:00','I have seen him','/home/ada/shop/note.md','f46b6ec4e0d0162473ce17fa30dcc73145e67f82c6980014b500a1a30fa0026d','Ivo Lenk flies kites','["5801060d263d2fa88bc9c140206879fd4bebb6af1944bce2fd77caa1798398fc"]','[]','',NULL,'null','null');
CREATE INDEX by_document ON decisions (document);
CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER no_replace BEFORE INSERT ON decisions
        WHEN EXISTS (SELECT 1 FROM decisions WHERE id = NEW.id OR undoes = NEW.undoes) BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
COMMIT;
PRAGMA user_version = 2;
