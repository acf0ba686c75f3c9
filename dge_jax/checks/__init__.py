"""The `Check` protocol and its members."""
