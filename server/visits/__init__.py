"""Guided visits."""
