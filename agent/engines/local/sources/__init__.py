"""The source lane: claims judged against transcripts, briefs, records and any other text."""
