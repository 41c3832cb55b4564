"""Bytes in and out: archives, text, JSON, tables and atomic writes. Nothing here knows a benchmark."""
