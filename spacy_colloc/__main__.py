"""`python -m spacy_colloc` is the `spacy-colloc` command."""

import sys

from .cli.main import main

if __name__ == "__main__":
    sys.exit(main())
