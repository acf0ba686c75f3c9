"""The parts of generation_tables.py."""
