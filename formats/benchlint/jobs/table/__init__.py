"""`table`: a results folder in, an audited table out."""
