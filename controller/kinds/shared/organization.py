"""The tags of a GitHubOrganization, for the kinds whose writes its settings can forbid."""

ORGANIZATION_SETTINGS = ("organization settings",)
# Only of one that declares `actions`.
ORGANIZATION_POLICY = ("organization Actions policy",)
