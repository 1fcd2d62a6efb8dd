"""Actions secrets and variables: their three scopes, and who may use the organisation's."""
