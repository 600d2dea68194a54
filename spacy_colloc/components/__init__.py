"""The spaCy pipes and their factories."""
