"""One function for each command. Their parameters are the flags, which reach the library as options."""
