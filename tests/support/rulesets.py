"""Whole rulesets in the form in which GitHub exports them: our own, and GitHub's recipes."""

import json

from tests.support.data import shared_data

_ADMINS = [{"actor_id": 1, "actor_type": "OrganizationAdmin", "bypass_mode": "always"}]
_OWN = {
    "pushes": {
        "name": "no-large-or-private-files",
        "target": "push",
        "source": "example-org/api",
        "enforcement": "active",
        "conditions": None,
        "bypass_actors": _ADMINS,
        "rules": [
            {"type": "max_file_size", "parameters": {"max_file_size": 25}},
            {"type": "file_path_restriction", "parameters": {"restricted_file_paths": ["a/**/*"]}},
            {
                "type": "file_extension_restriction",
                "parameters": {"restricted_file_extensions": ["*.pem", "*.key"]},
            },
        ],
    },
    "branches": {
        "name": "Reviews & ticket numbers",
        "target": "branch",
        "source_type": "Repository",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        "bypass_actors": _ADMINS,
        "rules": [
            {
                "type": "commit_message_pattern",
                "parameters": {
                    "name": "",
                    "negate": False,
                    "operator": "regex",
                    "pattern": r"^\[[A-Z]{2,}-\d+\] [\s\S]+",
                },
            },
            {
                "type": "pull_request",
                "parameters": {
                    "dismiss_stale_reviews_on_push": False,
                    "require_code_owner_review": True,
                    "require_last_push_approval": False,
                    "required_approving_review_count": 3,
                    "required_review_thread_resolution": True,
                },
            },
            {"type": "non_fast_forward"},
            {"type": "deletion"},
        ],
    },
}
EXPORTS = (*_OWN, "keep-it-secret", "prs-and-commits")


def export(name):
    """One of `EXPORTS`. A recipe of GitHub's skips the test where the public data is absent."""
    return _OWN.get(name) or json.loads(shared_data(f"rulesets/{name}.json").read_text())
