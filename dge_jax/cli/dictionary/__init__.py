"""The `dge dictionary` commands."""
