"""TF-KLD weights and their back-offs."""
