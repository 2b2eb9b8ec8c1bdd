"""Enriching the documents that were there before: starting a backfill, feeding it, and previewing it."""
