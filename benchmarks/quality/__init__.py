"""How right the bundled models and the pipeline are."""
