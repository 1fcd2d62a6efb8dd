from controller.kinds.organization import actions
from controller.kinds.organization.kind import KIND, Observed
from controller.kinds.organization.remote import Organization
from controller.kinds.shared.actions_policy.remote import Held
from tests.kinds.tables import IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_ORGANIZATION)
BASE, KEYS = "default_repository_permission", "deploy_keys_enabled_for_repositories"
ANY, PUBLIC, PRIVATE, INTERNAL = (
    f"members_can_create_{sort}repositories" for sort in ("", "public_", "private_", "internal_")
)
PAGES, PUBLIC_PAGES, PRIVATE_PAGES = (
    f"members_can_create_{sort}pages" for sort in ("", "public_", "private_")
)
USUAL = {BASE: "read", INTERNAL: False} | dict.fromkeys(
    (KEYS, ANY, PUBLIC, PRIVATE, PAGES, PUBLIC_PAGES, PRIVATE_PAGES), True
)
NO_REPOSITORIES = dict.fromkeys((ANY, PUBLIC, PRIVATE), False)
POLICY = {
    "enabled_repositories": "all",
    "allowed_actions": "all",
    "sha_pinning_required": False,
    "default_workflow_permissions": "read",
    "can_approve_pull_request_reviews": False,
}


def organization(**settings):
    return Organization(id=1, login="acme", **USUAL | settings)


def patch(body):
    return "PATCH /orgs/acme", body


def put(route, **body):
    return f"PUT /orgs/acme/actions/permissions{route}", body


@rows(
    "spec, held, expected",
    {
        "omitted is unmanaged": ({}, {"description": "x"}, []),
        "the display name is GitHub's name": ({"displayName": "A"}, {}, [patch({"name": "A"})]),
        "only what differs is sent": (
            {"blog": "b", "company": " c "},
            {"company": "c"},
            [patch({"blog": "b"})],
        ),
        "null is an empty text": ({"description": ""}, {}, []),
        "an empty text clears": ({"blog": ""}, {"blog": "b"}, [patch({"blog": ""})]),
        "each group has its own request": (
            {"blog": "b", "defaultRepositoryPermission": "write"},
            {},
            [patch({BASE: "write"}), patch({"blog": "b"})],
        ),
        "the internal flag is not sent while it matches": (
            {"membersCanCreateInternalRepositories": False},
            {},
            [],
        ),
        "the wide flag is turned off by the specific ones": (
            {"membersCanCreateRepositories": False},
            {INTERNAL: True},
            [patch({PUBLIC: False, PRIVATE: False}), patch({INTERNAL: False})],
        ),
        "and on, without internal ones": (
            {"membersCanCreateRepositories": True},
            NO_REPOSITORIES,
            [patch({PUBLIC: True, PRIVATE: True})],
        ),
        "or just for the visibility that is allowed": (
            {"membersCanCreateRepositories": True, "membersCanCreatePrivateRepositories": True},
            NO_REPOSITORIES,
            [patch({PRIVATE: True})],
        ),
        "Pages that are off though the wide flag reads true": (
            {"membersCanCreatePages": False},
            {PUBLIC_PAGES: False, PRIVATE_PAGES: False},
            [],
        ),
        "Enterprise Server has only the wide flag for Pages": (
            {"membersCanCreatePages": False},
            {PUBLIC_PAGES: None, PRIVATE_PAGES: None},
            [patch({PAGES: False})],
        ),
        "a setting that the host lacks is not sent": (
            {"membersCanCreatePublicPages": False, "blog": "b"},
            {PUBLIC_PAGES: None},
            [patch({"blog": "b"})],
        ),
        "nothing is sent by who is shown only the profile": (
            {"defaultRepositoryPermission": "none", "blog": "b"},
            {BASE: None},
            "PermissionMissing",
        ),
    },
)
def test_settings(spec, held, expected):
    assert TABLE.diff(Observed(organization(**held)), spec=spec) == expected


@rows(
    "spec, held, removes",
    {
        "a lower base permission": ({"defaultRepositoryPermission": "none"}, {}, True),
        "a higher one": ({"defaultRepositoryPermission": "write"}, {}, False),
        "from an unknown one": ({"defaultRepositoryPermission": "write"}, {BASE: "new"}, True),
        "deploy keys off": ({"deployKeysEnabledForRepositories": False}, {}, True),
        "deploy keys on": ({"deployKeysEnabledForRepositories": True}, {KEYS: False}, False),
        "any other setting off": ({"membersCanCreatePublicPages": False}, {}, False),
    },
)
def test_what_is_a_removal(spec, held, removes):
    (change,) = TABLE.compare(Observed(organization(**held)), spec=spec).changes
    assert bool(change.removes) is removes


@rows(
    "declared, held, expected",
    {
        "a request carries what it does not manage": (
            {"canApprovePullRequestReviews": True},
            {"default_workflow_permissions": "write"},
            [
                put(
                    "/workflow",
                    default_workflow_permissions="write",
                    can_approve_pull_request_reviews=True,
                )
            ],
        ),
        "the mode goes before the selected actions": (
            {"allowedActions": "selected", "selectedActions": {"verifiedAllowed": True}},
            {},
            [
                put("", enabled_repositories="all", allowed_actions="selected"),
                put("/selected-actions", verified_allowed=True),
            ],
        ),
        "patterns are a set": (
            {"allowedActions": "selected", "selectedActions": {"patternsAllowed": ["b", "a", "b"]}},
            {"allowed_actions": "selected", "patterns_allowed": ["a", "b"]},
            [],
        ),
        "no mode is sent with turning it off": (
            {"enabledRepositories": "none", "allowedActions": "selected"},
            {"allowed_actions": "local_only"},
            [put("", enabled_repositories="none")],
        ),
    },
)
def test_actions(declared, held, expected):
    observed = Observed(organization(), actions.Observed(Held(POLICY | held)))
    assert TABLE.diff(observed, spec={"actions": declared}) == expected


def test_another_organisation_with_the_login_is_left_alone():
    status = {"organizationID": 7, "providerConfigRef": "default", "organization": "acme"}
    assert TABLE.diff(Observed(organization()), spec={"blog": "b"}, status=status) == "NameTaken"


@rows(
    "spec, field",
    {
        "off, with one on": (
            {"membersCanCreateRepositories": False, "membersCanCreatePublicRepositories": True},
            "membersCanCreateRepositories",
        ),
        "on, with all off": (
            {"membersCanCreatePages": True}
            | {"membersCanCreatePublicPages": False, "membersCanCreatePrivatePages": False},
            "membersCanCreatePages",
        ),
        "actions without their mode": (
            {"actions": {"selectedActions": {"verifiedAllowed": True}}},
            "actions.selectedActions",
        ),
        "repositories without their mode": (
            {"actions": {"selectedRepositoryRefs": []}},
            "actions.selectedRepositoryRefs",
        ),
        "two patterns in one": (
            {
                "actions": {
                    "allowedActions": "selected",
                    "selectedActions": {"patternsAllowed": ["a/*, b/*"]},
                }
            },
            "actions.selectedActions.patternsAllowed",
        ),
    },
)
def test_a_spec_that_contradicts_itself_names_the_field(spec, field):
    assert TABLE.spec(spec).problem().startswith(f"spec.{field}: ")
