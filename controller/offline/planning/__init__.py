"""What applying manifests would change, found by the reconciler's own look at GitHub.

There is no cluster, and so no recorded ID: things are found by name, or through the manifests as
they were before. Parents go first, and a parent that would be created is supposed to exist.
"""
