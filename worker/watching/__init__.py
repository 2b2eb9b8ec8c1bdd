"""Noticing what to enrich: the writes to an index, and the IDs that producers name."""
