"""From a path or data in memory to items: identify, read, join, gates."""
