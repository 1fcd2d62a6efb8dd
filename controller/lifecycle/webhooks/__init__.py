"""Turns what GitHub reports by webhook into reconciles of exactly the objects concerned."""
