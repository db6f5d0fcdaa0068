"""SSQ prediction from video and physiology, after Lee et al."""
