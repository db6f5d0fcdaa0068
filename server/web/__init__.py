"""Routes, the live socket, guards, and the browser's files."""
