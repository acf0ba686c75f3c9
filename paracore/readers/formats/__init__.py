"""Rows and records from each format: delimited text, JSON, xlsx, Parquet, PPDB and TFDS."""
