"""Training identifiers."""
