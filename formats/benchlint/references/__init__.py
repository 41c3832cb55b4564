"""Questions and truths."""
