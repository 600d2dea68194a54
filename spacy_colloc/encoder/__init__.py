"""The small shared network: its thinc definition and its fast forward pass."""
