"""Each prompt as a text file, and its loader."""
