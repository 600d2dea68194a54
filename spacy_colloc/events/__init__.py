"""Quotations, event classes, sources and segments."""
