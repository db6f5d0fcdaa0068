"""Figures over many recordings."""
