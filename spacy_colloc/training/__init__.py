"""Corpus readers, distillation and scorers. Heavy imports live here."""
