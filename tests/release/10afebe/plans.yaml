# Recorded by tests/release/record.py. Do not edit.
changes:
  exit: 2
  json:
    summary: {objects: 38, create: 11, update: 13, delete: 0, drifted: 1, unknown: 4, errors: 0}
    objects:
      GitHubOrganizationMember dee:
        kind: GitHubOrganizationMember
        namespace: default
        name: dee
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: role, old: admin, new: member}]}]
        unknowns: []
        notes: []
        error: null
      GitHubOrganizationMember invited:
        kind: GitHubOrganizationMember
        namespace: default
        name: invited
        mode: managed
        changes: []
        unknowns: []
        notes: [<words>]
        error: null
      GitHubOrganizationMember new:
        kind: GitHubOrganizationMember
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: role, old: null, new: member}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeam drifted:
        kind: GitHubTeam
        namespace: default
        name: drifted
        mode: observed
        changes: [{action: update, subject: <words>, fields: [{field: description, old: 'off', new: 'on'}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeam ignored-team:
        kind: GitHubTeam
        namespace: default
        name: ignored-team
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: privacy, old: closed, new: secret}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeam suspended: {kind: GitHubTeam, namespace: default, name: suspended, mode: suspended, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubTeam new:
        kind: GitHubTeam
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: privacy, old: null, new: closed}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeam on-call:
        kind: GitHubTeam
        namespace: default
        name: on-call
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: description, old: '', new: Edited}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeamMembership platform-ada:
        kind: GitHubTeamMembership
        namespace: default
        name: platform-ada
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: role, old: maintainer, new: member}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeamMembership new:
        kind: GitHubTeamMembership
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: role, old: null, new: member}]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepository api:
        kind: GitHubRepository
        namespace: default
        name: api
        mode: managed
        changes:
        - action: update
          subject: <words>
          fields: [{field: description, old: 'Takes payments, naïvely', new: Edited}, {field: topics, old: [payments, python], new: [go]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepository ignored:
        kind: GitHubRepository
        namespace: default
        name: ignored
        mode: managed
        changes:
        - {action: update, subject: <words>, fields: [{field: features.wiki, old: true, new: false}, {field: topics, old: [], new: [a, b]}]}
        unknowns: []
        notes: []
        error: null
      GitHubRepository new:
        kind: GitHubRepository
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: visibility, old: null, new: public}]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryTeamAccess api-platform:
        kind: GitHubRepositoryTeamAccess
        namespace: default
        name: api-platform
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: permission, old: push, new: maintain}]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryTeamAccess new:
        kind: GitHubRepositoryTeamAccess
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: permission, old: null, new: pull}]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryCollaborator api-bob:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: api-bob
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: permission, old: triage, new: admin}]}]
        unknowns: []
        notes: [<words>]
        error: null
      GitHubRepositoryCollaborator api-invited:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: api-invited
        mode: managed
        changes: []
        unknowns: []
        notes: [<words>]
        error: null
      GitHubRepositoryCollaborator new:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: permission, old: null, new: admin}]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryRuleset ignored-ruleset:
        kind: GitHubRepositoryRuleset
        namespace: default
        name: ignored-ruleset
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: enforcement, old: evaluate, new: active}]}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryRuleset main:
        kind: GitHubRepositoryRuleset
        namespace: default
        name: main
        mode: managed
        changes:
        - action: update
          subject: <words>
          fields: [{field: name, old: Protect main, new: Renamed}, {field: enforcement, old: active, new: disabled}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryRuleset new:
        kind: GitHubRepositoryRuleset
        namespace: default
        name: new
        mode: managed
        changes:
        - action: create
          subject: <words>
          fields:
          - {field: name, old: null, new: New}
          - {field: target, old: null, new: tag}
          - {field: enforcement, old: null, new: active}
          - {field: rules, old: null, new: [deletion]}
        unknowns: []
        notes: []
        error: null
      GitHubEnvironment ignored-environment:
        kind: GitHubEnvironment
        namespace: default
        name: ignored-environment
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: waitTimer, old: 0, new: 5}]}]
        unknowns: []
        notes: []
        error: null
      GitHubEnvironment production:
        kind: GitHubEnvironment
        namespace: default
        name: production
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: waitTimer, old: 30, new: 10}]}]
        unknowns: []
        notes: []
        error: null
      GitHubEnvironment new:
        kind: GitHubEnvironment
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: waitTimer, old: null, new: 1}]}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsSecret of-environment:
        kind: GitHubActionsSecret
        namespace: default
        name: of-environment
        mode: managed
        changes: []
        unknowns: [<words>]
        notes: []
        error: null
      GitHubActionsSecret of-organization:
        kind: GitHubActionsSecret
        namespace: default
        name: of-organization
        mode: managed
        changes: []
        unknowns: [<words>]
        notes: []
        error: null
      GitHubActionsSecret of-repository:
        kind: GitHubActionsSecret
        namespace: default
        name: of-repository
        mode: managed
        changes: []
        unknowns: [<words>]
        notes: []
        error: null
      GitHubActionsSecret new:
        kind: GitHubActionsSecret
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: value, hidden: true}, {field: visibility, old: null, new: private}]}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsSecret waiting:
        kind: GitHubActionsSecret
        namespace: default
        name: waiting
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: value, unknown: true}]}]
        unknowns: [<words>]
        notes: []
        error: null
      GitHubActionsVariable of-repository:
        kind: GitHubActionsVariable
        namespace: default
        name: of-repository
        mode: managed
        changes: [{action: update, subject: <words>, fields: [{field: value, old: 'no', new: edited}]}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsVariable new:
        kind: GitHubActionsVariable
        namespace: default
        name: new
        mode: managed
        changes: [{action: create, subject: <words>, fields: [{field: value, old: null, new: new}]}]
        unknowns: []
        notes: []
        error: null
    errors: []
    warnings: []
removals:
  exit: 2
  json:
    summary: {objects: 28, create: 0, update: 1, delete: 17, drifted: 0, unknown: 0, errors: 0}
    objects:
      GitHubActionsVariable of-environment:
        kind: GitHubActionsVariable
        namespace: default
        name: of-environment
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsVariable of-organization:
        kind: GitHubActionsVariable
        namespace: default
        name: of-organization
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsVariable of-repository:
        kind: GitHubActionsVariable
        namespace: default
        name: of-repository
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsSecret of-environment:
        kind: GitHubActionsSecret
        namespace: default
        name: of-environment
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsSecret of-organization:
        kind: GitHubActionsSecret
        namespace: default
        name: of-organization
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubActionsSecret of-repository:
        kind: GitHubActionsSecret
        namespace: default
        name: of-repository
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubEnvironment ignored-environment:
        kind: GitHubEnvironment
        namespace: default
        name: ignored-environment
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubEnvironment production:
        kind: GitHubEnvironment
        namespace: default
        name: production
        mode: removed
        changes: []
        unknowns: []
        notes: [<words>]
        error: null
      GitHubRepositoryRuleset ignored-ruleset:
        kind: GitHubRepositoryRuleset
        namespace: default
        name: ignored-ruleset
        mode: removed
        changes: []
        unknowns: []
        notes: [<words>]
        error: null
      GitHubRepositoryRuleset main:
        kind: GitHubRepositoryRuleset
        namespace: default
        name: main
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryCollaborator api-bob:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: api-bob
        mode: removed
        changes: []
        unknowns: []
        notes: [<words>]
        error: null
      GitHubRepositoryCollaborator api-cy:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: api-cy
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryCollaborator api-invited:
        kind: GitHubRepositoryCollaborator
        namespace: default
        name: api-invited
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}, {action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryTeamAccess api-crew:
        kind: GitHubRepositoryTeamAccess
        namespace: default
        name: api-crew
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubRepositoryTeamAccess api-platform:
        kind: GitHubRepositoryTeamAccess
        namespace: default
        name: api-platform
        mode: removed
        changes: []
        unknowns: []
        notes: [<words>]
        error: null
      GitHubRepository api: {kind: GitHubRepository, namespace: default, name: api, mode: removed, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubRepository ignored:
        kind: GitHubRepository
        namespace: default
        name: ignored
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubRepository observed: {kind: GitHubRepository, namespace: default, name: observed, mode: removed, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubRepository to-archive:
        kind: GitHubRepository
        namespace: default
        name: to-archive
        mode: removed
        changes: [{action: update, subject: <words>, fields: [{field: archived, old: false, new: true}]}]
        unknowns: []
        notes: []
        error: null
      GitHubTeamMembership platform-ada:
        kind: GitHubTeamMembership
        namespace: default
        name: platform-ada
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubTeam on-call:
        kind: GitHubTeam
        namespace: default
        name: on-call
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubTeam drifted: {kind: GitHubTeam, namespace: default, name: drifted, mode: removed, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubTeam ignored-team: {kind: GitHubTeam, namespace: default, name: ignored-team, mode: removed, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubTeam platform: {kind: GitHubTeam, namespace: default, name: platform, mode: removed, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubTeam suspended: {kind: GitHubTeam, namespace: default, name: suspended, mode: removed, changes: [], unknowns: [], notes: [<words>], error: null}
      GitHubOrganizationMember dee:
        kind: GitHubOrganizationMember
        namespace: default
        name: dee
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
      GitHubOrganizationMember invited:
        kind: GitHubOrganizationMember
        namespace: default
        name: invited
        mode: removed
        changes: [{action: delete, subject: <words>, fields: []}]
        unknowns: []
        notes: []
        error: null
    errors: []
    warnings: []
mistakes:
  exit: 1
  json:
    summary: {objects: 0, create: 0, update: 0, delete: 0, drifted: 0, unknown: 0, errors: 2}
    objects: {}
    errors:
    - {file: mistaken.json, line: 1, field: spec.colour, message: <words>}
    - {file: mistaken.json, line: 1, field: spec.privacy, message: <words>}
    warnings: []
neverReady:
  exit: 1
  json:
    summary: {objects: 1, create: 0, update: 0, delete: 0, drifted: 0, unknown: 0, errors: 1}
    objects:
      GitHubOrganizationMember nobody:
        kind: GitHubOrganizationMember
        namespace: default
        name: nobody
        mode: managed
        changes: []
        unknowns: []
        notes: []
        error: ReconciliationFailed
    errors: [{file: nobody.json, line: 1, field: '', message: <words>}]
    warnings: []
