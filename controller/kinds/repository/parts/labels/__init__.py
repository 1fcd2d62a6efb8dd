"""`spec.labels`: the labels of issues and pull requests."""
