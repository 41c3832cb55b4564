"""The benchlint command: arguments in, reports out. The work is done by the benchlint package."""
