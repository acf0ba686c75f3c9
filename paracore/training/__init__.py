"""A training loop that knows no model: devices, checkpoints and scalars."""
