"""What every benchmark shares: findings, ids, edits and statistics."""
