"""`spec.pages`: the GitHub Pages site."""
