"""Keep, avoid and the promises."""
