"""How each bundled model is rebuilt. Run the scripts from the repository's root."""
