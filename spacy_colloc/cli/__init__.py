"""The `spacy-colloc` command: its readers, its writers and the HTML report."""
