"""The rules: each one's text, beside the code that finds it."""
