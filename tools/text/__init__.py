"""Words, sentences and phrases, with no parser."""
