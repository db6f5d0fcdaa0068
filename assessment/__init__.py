"""Questionnaires, the pre/post study and the SSQ networks."""
