"""Corpora, tables, tokens and batches: everything between files and arrays."""
