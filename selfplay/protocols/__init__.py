"""The UCI and GTP servers."""
