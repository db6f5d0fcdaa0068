"""Station, stay and run."""
