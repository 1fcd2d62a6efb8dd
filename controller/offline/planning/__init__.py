"""What applying manifests would change, found by the operator's own decisions and comparison.

There is no cluster, and so no recorded ID: resources are found by name, or through the manifests as
they were before. Parents go first, and a parent that would be created is taken to exist.
"""
