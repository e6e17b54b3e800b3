"""Evidence in any format, read into sentences and fields that know where they came from."""
