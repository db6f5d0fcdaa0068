"""Tokens and pairings."""
