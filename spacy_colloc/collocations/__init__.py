"""Collocations as features (Wiebe et al. 1998)."""
