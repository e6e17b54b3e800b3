"""Publishing: structured content, and the rules that a content pipeline adds to the standard check."""
