"""What generation and identification both stand on."""
