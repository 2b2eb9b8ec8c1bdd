"""Facets: the values that group a document with others, and the labels that show them to a reader."""
