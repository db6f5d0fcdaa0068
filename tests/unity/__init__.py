"""The Unity package's tests, and what its benchmark shares with them."""
