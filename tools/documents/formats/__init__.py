"""HTML, Word and PDF files opened into paragraphs and tables, for documents and for sources alike."""
