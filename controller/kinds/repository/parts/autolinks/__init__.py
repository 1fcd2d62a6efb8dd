"""`spec.autolinks`: the prefixes that GitHub turns into links."""
