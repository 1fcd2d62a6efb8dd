"""Reads an organisation into manifests, through each kind's `discover`."""
