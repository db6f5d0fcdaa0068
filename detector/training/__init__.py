"""Code that only trains. The live process never imports it."""
