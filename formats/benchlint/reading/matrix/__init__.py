"""Reading a score and a decision for every image and concept."""
