"""Table files, read into DuckDB on this machine or queried where they lie."""
