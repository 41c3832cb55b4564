"""What a run earns: normalizers, metrics and statistics. Only what a declaration names is free of numpy."""
