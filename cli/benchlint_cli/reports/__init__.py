"""Turning results into text, Markdown, annotations and plots."""
