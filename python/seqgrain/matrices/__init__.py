"""Scoring matrices, their files and their exports."""
