"""What the commands do: check, fix, convert, score and table."""
