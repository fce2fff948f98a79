"""Sequences and alignments: reading them, holding them and simulating them."""
