"""The parts of scripts/compare-with-pytorch.py."""
