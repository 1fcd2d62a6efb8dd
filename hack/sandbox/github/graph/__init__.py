"""GraphQL queries and mutations, executed against GitHub's own schema."""
