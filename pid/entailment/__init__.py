"""A pretrained entailment cross-encoder, tuned with adapters and stacked with a feature model."""
