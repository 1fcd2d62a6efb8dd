"""Shares what has been read from GitHub among reconciles, and says how old it may be."""
