"""Tables that the user's program holds: data frames and DuckDB connections."""
