"""Presets, set-up and the training job."""
