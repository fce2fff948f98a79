"""Simulation studies of how far a fit can be trusted."""
