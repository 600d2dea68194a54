"""Base noun phrases by system combination (Tjong Kim Sang et al. 2000)."""
