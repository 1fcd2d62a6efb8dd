"""Rulesets: all that is the same for a repository's and the organisation's."""
