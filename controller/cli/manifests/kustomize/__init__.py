"""Kustomizations. One that only lists files is followed here, and Kustomize builds the rest.

They come from pull requests, and Kustomize fetches and clones whatever they name. So it is never
given the user's folder, only a copy in which every reference has been checked and is a local path.
"""
