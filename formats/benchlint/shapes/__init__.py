"""How the predictions of a run are laid out: one for each id, or a dense matrix."""
