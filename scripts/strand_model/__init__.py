"""The steps of scripts/build_strand_model.py."""
