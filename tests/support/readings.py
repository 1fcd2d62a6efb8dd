"""Sets of the simulator's switches, for tests that must hold however GitHub turns out to behave."""

# Where GitHub's behaviour is not documented the simulator takes one reading. These take the other.
OTHER_READINGS = {
    "actions_policy_reads": "effective",
    "omitted_actions_fields": "keep",
    "omitted_environment_fields": "keep",
    "omitted_protection_fields": "keep",
    "idle_protection_fields": "keep",
    "property_names": "folded",
    "default_without_required": "accept",
    "dropped_values_in_use": "unset",
    "omitted_ref_name": "refuse",
    "security_updates_off": "shown",
    "label_colors": "kept",
    "autolink_prefixes": "raised",
    "dependabot_ids": "either",
}
# What is read back is not what was written, or says less than it could.
AWKWARD_ANSWERS = {
    "busy_hooks": True,
    "numbers_as_text": ("required_approving_review_count",),
    "ruleset_defaults": {"pull_request": {"automatic_copilot_code_review_enabled": False}},
    "link_beside_total": False,
    "access_source": False,
    "role_assignment_field": False,
    "opaque_etags": True,
    "security_updates_paused": True,
    "new_sites": "private",
}
