# What record.py gives a release to do. Tests read only the release's own folder, so this can grow
# with the product. An object is written as `Kind name: spec`.

variables: [GITHUB_TOKEN, GH_TOKEN, KUBECONFIG, KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT,
            PROVISIONING_TIMEOUT, POD_IP, OPERATOR_CONDITION_NAME, NO_COLOR, FORCE_COLOR]

# The organisation before the operator starts. The awkward names and values are there for `import`.
github:
  seed:
    organization: acme
    admins: [owner]
    members: [ada, Bob, cy, dee]
    repositories: [legacy, .github, a_b, "1e3"]
    teams:
      - {name: Ship_It Crew, description: "off", maintainers: [ada], repos: {legacy: Release Manager}}
      - {name: "No", parent: Ship_It Crew, members: [Bob], repos: {legacy: admin}}
  settings: {custom_roles: {Release Manager: write}}
  outsiders: [invitee, contractor, newcomer]
  writes:
    - {request: POST /repos/acme/legacy/actions/variables, body: {name: OCTAL, value: "0123"}}
    - {request: POST /repos/acme/legacy/actions/variables, body: {name: LINES, value: "one\n---\ntwo\n"}}
    - {request: POST /repos/acme/legacy/actions/variables, body: {name: SPACED, value: " é🚀: b "}}
    - {request: PUT /repos/acme/legacy/environments/%E6%9C%AC%E7%95%AA, body: {}}
    - {request: PATCH /repos/acme/a_b, body: {archived: true}}

# Applied in this order, each once the one before has settled. The first of a kind sets every field
# that it can, since `appliedSpec` is a hash of them all. What is destroyed with its object lives in
# a parent that stays, so that each deletion shows.
objects:
  Secret github: {token: not-a-real-token, webhook: not-a-real-secret}
  Secret values: {one: first value, two: "second value\n"}
  ConfigMap values: {region: eu-west-1}
  GitHubProviderConfig default:
    organization: acme
    apiURL: http://127.0.0.1:0
    credentials: {secretRef: {namespace: default, name: github, key: token}}
    webhookSecretRef: {namespace: default, name: github, key: webhook}
    access: [{namespaces: [default]}]

  GitHubRepository api:
    name: api
    organization: acme
    visibility: private
    description: Takes payments, naïvely
    homepage: https://example.com
    topics: [python, Payments]
    features: {issues: true, projects: false, wiki: false, discussions: true}
    deleteBranchOnMerge: true
    isTemplate: true
    vulnerabilityAlerts: true
    mergeOptions:
      allowAutoMerge: true
      allowMergeCommit: true
      allowRebaseMerge: false
      allowSquashMerge: true
      allowUpdateBranch: true
      mergeCommitTitle: PR_TITLE
      mergeCommitMessage: PR_BODY
      squashMergeCommitTitle: PR_TITLE
      squashMergeCommitMessage: BLANK
    defaultBranch: main
    allowForking: false
    webCommitSignoffRequired: true
    archived: false
    autoInit: true
    recreatePolicy: Never
    managementPolicy: Manage
  GitHubRepository to-archive:
    {name: to-archive, template: {owner: acme, repository: api, includeAllBranches: true}, deletionPolicy: Archive}
  GitHubRepository ignored: {name: ignored, deletionPolicy: Delete}
  GitHubRepository observed: {name: legacy, managementPolicy: Observe, deletionPolicy: Delete}

  GitHubOrganizationMember dee: {username: dee, role: admin, deletionPolicy: Revoke}
  GitHubOrganizationMember invited: {username: invitee, role: member, deletionPolicy: Revoke}

  GitHubTeam platform: {name: Platform, description: Runs it all, privacy: closed, parentTeamRef: {}}
  GitHubTeam on-call: {name: On call, parentTeamRef: {name: platform}, deletionPolicy: Delete}
  GitHubTeam ignored-team: {name: Ignored}
  GitHubTeam suspended: {name: Suspended}
  GitHubTeam drifted:
    {name: Ship_It Crew, description: "on", managementPolicy: Observe, deletionPolicy: Delete}
  GitHubTeamMembership platform-ada:
    {teamRef: {name: platform}, username: ada, role: maintainer, deletionPolicy: Revoke}

  GitHubRepositoryTeamAccess api-platform: {repositoryRef: {name: api}, teamSlug: platform, permission: push}
  GitHubRepositoryTeamAccess api-crew:
    {repositoryRef: {name: api}, teamSlug: ship_it-crew, permission: Release Manager, deletionPolicy: Revoke}
  GitHubRepositoryCollaborator api-bob: {repositoryRef: {name: api}, username: bob, permission: triage}
  GitHubRepositoryCollaborator api-cy:
    {repositoryRef: {name: api}, username: cy, permission: pull, deletionPolicy: Revoke}
  GitHubRepositoryCollaborator api-invited:
    {repositoryRef: {name: api}, username: contractor, permission: push, deletionPolicy: Revoke}

  GitHubRepositoryRuleset main:
    repositoryRef: {name: api}
    name: Protect main
    enforcement: active
    conditions: {refName: {include: [~DEFAULT_BRANCH], exclude: [refs/heads/x]}}
    bypassActors:
      - {actorType: Team, teamSlug: platform}
      - {actorType: User, username: bob, bypassMode: pull_request}
      - {actorType: RepositoryRole, actorID: 5}
      - {actorType: OrganizationAdmin}
    rules:
      - {type: deletion}
      - type: pull_request
        parameters:
          required_approving_review_count: 2
          dismiss_stale_reviews_on_push: true
          require_code_owner_review: false
          require_last_push_approval: false
          required_review_thread_resolution: false
    deletionPolicy: Delete
  GitHubRepositoryRuleset ignored-ruleset:
    repositoryRef: {name: api}
    name: Small files
    target: push
    enforcement: evaluate
    rules: [{type: max_file_size, parameters: {max_file_size: 10}}]

  GitHubEnvironment production:
    repositoryRef: {name: api}
    name: prod/eu west
    waitTimer: 30
    reviewers: [{teamSlug: platform}, {username: bob}]
    preventSelfReview: true
    canAdminsBypass: false
    deploymentBranchPolicy: {branches: [release/*], tags: [v*]}
  GitHubEnvironment ignored-environment:
    {repositoryRef: {name: api}, name: staging, deploymentBranchPolicy: {protectedBranches: true}, deletionPolicy: Delete}

  GitHubActionsSecret of-repository:
    name: REPOSITORY_SECRET
    target: {repositoryRef: {name: api}}
    valueFrom: {secretKeyRef: {name: values, key: one}}
    deletionPolicy: Revoke
  GitHubActionsSecret of-environment:
    name: ENVIRONMENT_SECRET
    target: {environmentRef: {name: production}}
    valueFrom: {secretKeyRef: {name: values, key: two}}
    deletionPolicy: Revoke
  GitHubActionsSecret of-organization:
    name: ORGANIZATION_SECRET
    target: {organization: {visibility: selected, selectedRepositoryRefs: [{name: api}]}}
    valueFrom: {secretKeyRef: {name: values, key: one}}
    deletionPolicy: Revoke
  GitHubActionsSecret waiting:
    name: WAITING
    target: {repositoryRef: {name: api}}
    valueFrom: {secretKeyRef: {name: absent, key: one}}
    deletionPolicy: Revoke
  GitHubActionsVariable of-repository:
    {name: REPOSITORY_VARIABLE, target: {repositoryRef: {name: api}}, value: "no", deletionPolicy: Revoke}
  GitHubActionsVariable of-environment:
    name: ENVIRONMENT_VARIABLE
    target: {environmentRef: {name: production}}
    valueFrom: {configMapKeyRef: {name: values, key: region}}
    deletionPolicy: Revoke
  GitHubActionsVariable of-organization:
    name: ORGANIZATION_VARIABLE
    target: {organization: {visibility: all}}
    valueFrom: {secretKeyRef: {name: values, key: one}}
    deletionPolicy: Revoke

# The reasons of the objects above that do not become Ready.
notReady:
  GitHubOrganizationMember invited: InvitationPending
  GitHubRepositoryCollaborator api-invited: InvitationPending
  GitHubTeam drifted: DriftDetected
  GitHubActionsSecret waiting: SourceUnavailable

# GitHub then begins to ignore these fields, so each edit but the suspension is ChangeNotApplied.
# Keep to one of those in a kind: the test counts them by kind.
ignoredFields: [has_wiki, names, privacy, enforcement, wait_timer]
edits:
  GitHubTeam suspended: {suspended: true}
  GitHubRepository ignored: {features: {wiki: false}, topics: [b, a]}
  GitHubTeam ignored-team: {privacy: secret}
  GitHubRepositoryRuleset ignored-ruleset: {enforcement: active}
  GitHubEnvironment ignored-environment: {waitTimer: 5}

# Planned, and applied after the upgrade: for each kind, an edit and a new object.
changes:
  GitHubRepository api: {description: Edited, topics: [go]}
  GitHubRepository new: {name: new, visibility: public, deletionPolicy: Delete}
  GitHubOrganizationMember dee: {role: member}
  GitHubOrganizationMember new: {username: newcomer, role: member}
  GitHubTeam on-call: {description: Edited}
  GitHubTeam new: {name: New}
  GitHubTeamMembership platform-ada: {role: member}
  GitHubTeamMembership new: {teamRef: {name: platform}, username: cy, role: member}
  GitHubRepositoryTeamAccess api-platform: {permission: maintain}
  GitHubRepositoryTeamAccess new: {repositoryRef: {name: api}, teamSlug: ignored, permission: pull}
  GitHubRepositoryCollaborator api-bob: {permission: admin}
  GitHubRepositoryCollaborator new: {repositoryRef: {name: api}, username: ada, permission: admin}
  GitHubRepositoryRuleset main: {name: Renamed, enforcement: disabled}
  GitHubRepositoryRuleset new:
    {repositoryRef: {name: api}, name: New, target: tag, enforcement: active, rules: [{type: deletion}]}
  GitHubEnvironment production: {waitTimer: 10}
  GitHubEnvironment new: {repositoryRef: {name: api}, name: new, waitTimer: 1}
  GitHubActionsSecret of-repository: {valueFrom: {secretKeyRef: {name: values, key: two}}}
  GitHubActionsSecret new:
    {name: NEW, target: {organization: {}}, valueFrom: {secretKeyRef: {name: values, key: one}}}
  GitHubActionsVariable of-repository: {value: edited}
  GitHubActionsVariable new: {name: NEW, target: {repositoryRef: {name: api}}, value: new}
