"""The encoders and decoders that the heads and pointer sit on."""
