"""GitHubCustomProperty: the definition of a property that repositories can have a value of."""
