"""Working on a batch: claim, fetch, extract, write back, and settle."""
