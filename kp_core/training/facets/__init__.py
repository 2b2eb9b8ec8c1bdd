"""Learning a corpus's facet values: their forms, their labels, and which of them are fit to show."""
