# Recorded by tests/release/record.py. Do not edit.
seed:
  organization: acme
  admins: [owner]
  members: [ada, Bob, cy, dee]
  repositories: [legacy, .github, a_b, 1e3]
  teams:
  - {name: Ship_It Crew, description: 'off', maintainers: [ada], repos: {legacy: Release Manager}}
  - {name: 'No', parent: Ship_It Crew, members: [Bob], repos: {legacy: admin}}
settings: {custom_roles: {Release Manager: write}}
outsiders: [invitee, contractor, newcomer]
writes:
- {request: POST /repos/acme/legacy/actions/variables, body: {name: OCTAL, value: '0123'}, at: '2026-12-26T12:02:54Z'}
- {request: POST /repos/acme/legacy/actions/variables, body: {name: LINES, value: "one\n---\ntwo\n"}, at: '2026-12-26T12:02:54Z'}
- {request: POST /repos/acme/legacy/actions/variables, body: {name: SPACED, value: ' é🚀: b '}, at: '2026-12-26T12:02:54Z'}
- {request: PUT /repos/acme/legacy/environments/%E6%9C%AC%E7%95%AA, body: {}}
- {request: PATCH /repos/acme/a_b, body: {archived: true}}
- request: POST /orgs/acme/repos
  body:
    description: Takes payments, naïvely
    homepage: https://example.com
    is_template: true
    delete_branch_on_merge: true
    has_issues: true
    has_projects: false
    has_wiki: false
    has_discussions: true
    allow_auto_merge: true
    allow_merge_commit: true
    allow_rebase_merge: false
    allow_squash_merge: true
    auto_init: true
    name: api
    private: true
- request: PATCH /repositories/1017
  body:
    allow_forking: false
    web_commit_signoff_required: true
    allow_update_branch: true
    merge_commit_title: PR_TITLE
    merge_commit_message: PR_BODY
    squash_merge_commit_title: PR_TITLE
    squash_merge_commit_message: BLANK
- {request: PUT /repos/acme/api/topics, body: {names: [payments, python]}}
- {request: PUT /repos/acme/api/vulnerability-alerts}
- {request: POST /repos/acme/api/generate, body: {owner: acme, name: to-archive, private: true, include_all_branches: true}}
- {request: POST /orgs/acme/repos, body: {name: ignored, private: true}}
- {request: PUT /orgs/acme/memberships/dee, body: {role: admin}}
- {request: PUT /orgs/acme/memberships/invitee, body: {role: member}}
- {request: POST /orgs/acme/teams, body: {name: Platform, description: Runs it all, privacy: closed}}
- {request: DELETE /organizations/1000/team/1021/memberships/owner}
- {request: POST /orgs/acme/teams, body: {name: On call, privacy: closed, parent_team_id: 1021}}
- {request: DELETE /organizations/1000/team/1022/memberships/owner}
- {request: POST /orgs/acme/teams, body: {name: Ignored, privacy: closed}}
- {request: DELETE /organizations/1000/team/1023/memberships/owner}
- {request: POST /orgs/acme/teams, body: {name: Suspended, privacy: closed}}
- {request: DELETE /organizations/1000/team/1024/memberships/owner}
- {request: PUT /organizations/1000/team/1021/memberships/ada, body: {role: maintainer}}
- {request: PUT /organizations/1000/team/1021/repos/acme/api, body: {permission: push}}
- {request: PUT /organizations/1000/team/1010/repos/acme/api, body: {permission: Release Manager}}
- {request: PUT /repos/acme/api/collaborators/Bob, body: {permission: triage}}
- {request: PUT /repos/acme/api/collaborators/cy, body: {permission: pull}}
- {request: PUT /repos/acme/api/collaborators/contractor, body: {permission: push}}
- request: POST /repos/acme/api/rulesets
  body:
    name: Protect main
    target: branch
    enforcement: active
    rules:
    - {type: deletion}
    - type: pull_request
      parameters:
        dismiss_stale_reviews_on_push: true
        require_code_owner_review: false
        require_last_push_approval: false
        required_approving_review_count: 2
        required_review_thread_resolution: false
    bypass_actors:
    - {actor_type: Team, actor_id: 1021, bypass_mode: always}
    - {actor_type: User, actor_id: 1003, bypass_mode: pull_request}
    - {actor_type: RepositoryRole, actor_id: 5, bypass_mode: always}
    - {actor_type: OrganizationAdmin, actor_id: null, bypass_mode: always}
    conditions: {ref_name: {include: [~DEFAULT_BRANCH], exclude: [refs/heads/x]}}
- request: POST /repos/acme/api/rulesets
  body: {name: Small files, target: push, enforcement: evaluate, rules: [{type: max_file_size, parameters: {max_file_size: 10}}]}
- request: PUT /repos/acme/api/environments/prod%2Feu%20west
  body:
    wait_timer: 30
    reviewers: [{type: Team, id: 1021}, {type: User, id: 1003}]
    prevent_self_review: true
    can_admins_bypass: false
    deployment_branch_policy: {protected_branches: false, custom_branch_policies: true}
- {request: POST /repos/acme/api/environments/prod%2Feu%20west/deployment-branch-policies, body: {name: release/*, type: branch}}
- {request: POST /repos/acme/api/environments/prod%2Feu%20west/deployment-branch-policies, body: {name: v*, type: tag}}
- {request: PUT /repos/acme/api/environments/staging, body: {deployment_branch_policy: {protected_branches: true, custom_branch_policies: false}}}
- {request: PUT /repos/acme/api/actions/secrets/REPOSITORY_SECRET, body: {}, secret: first value, at: '2026-12-26T12:03:00Z'}
- request: PUT /repos/acme/api/environments/prod%2Feu%20west/secrets/ENVIRONMENT_SECRET
  body: {}
  secret: "second value\n"
  at: '2026-12-26T12:03:00Z'
- request: PUT /orgs/acme/actions/secrets/ORGANIZATION_SECRET
  body: {visibility: selected, selected_repository_ids: [1017]}
  secret: first value
  at: '2026-12-26T12:03:00Z'
- {request: POST /repos/acme/api/actions/variables, body: {name: REPOSITORY_VARIABLE, value: 'no'}, at: '2026-12-26T12:03:00Z'}
- request: POST /repos/acme/api/environments/prod%2Feu%20west/variables
  body: {name: ENVIRONMENT_VARIABLE, value: eu-west-1}
  at: '2026-12-26T12:03:00Z'
- request: POST /orgs/acme/actions/variables
  body: {name: ORGANIZATION_VARIABLE, value: first value, visibility: all}
  at: '2026-12-26T12:03:00Z'
ids:
  /id: 1000
  /members/owner/id: 1001
  /members/ada/id: 1002
  /members/Bob/id: 1003
  /members/cy/id: 1004
  /members/dee/id: 1005
  /invitations/invitee/id: 1020
  /teams/ship_it-crew/id: 1010
  /teams/no/id: 1011
  /teams/platform/id: 1021
  /teams/on-call/id: 1022
  /teams/ignored/id: 1023
  /teams/suspended/id: 1024
  /repositories/legacy/id: 1006
  /repositories/legacy/environments/本番/id: 1016
  /repositories/.github/id: 1007
  /repositories/a_b/id: 1008
  /repositories/1e3/id: 1009
  /repositories/api/id: 1017
  /repositories/api/rulesets/Protect main/id: 1026
  /repositories/api/rulesets/Small files/id: 1027
  /repositories/api/invitations/contractor/id: 1025
  /repositories/api/environments/prod/eu west/id: 1028
  /repositories/api/environments/staging/id: 1031
  /repositories/to-archive/id: 1018
  /repositories/ignored/id: 1019
