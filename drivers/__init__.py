"""Devices and files to timed samples."""
