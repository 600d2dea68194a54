"""What stands in for a parser: sentences, tags, lemmas, chunk heads and main verbs."""
