"""The values that a repository has of the custom properties of its organisation."""
