"""Carries the decisions out in a running operator: writes to GitHub, and then to status."""
