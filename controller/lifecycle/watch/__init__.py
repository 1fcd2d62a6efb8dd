"""Reacts to the objects in the cluster: which to reconcile, and what to read ahead for them."""
