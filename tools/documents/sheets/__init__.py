"""Sheets of cells, as CSV files and workbooks hold them: their rows, headers and cells."""
