"""The kinds of question that a claim about tables may answer."""
