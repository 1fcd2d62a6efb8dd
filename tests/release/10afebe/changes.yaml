# Recorded by tests/release/record.py. Do not edit.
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
GitHubRepositoryRuleset new: {repositoryRef: {name: api}, name: New, target: tag, enforcement: active, rules: [{type: deletion}]}
GitHubEnvironment production: {waitTimer: 10}
GitHubEnvironment new: {repositoryRef: {name: api}, name: new, waitTimer: 1}
GitHubActionsSecret of-repository: {valueFrom: {secretKeyRef: {name: values, key: two}}}
GitHubActionsSecret new: {name: NEW, target: {organization: {}}, valueFrom: {secretKeyRef: {name: values, key: one}}}
GitHubActionsVariable of-repository: {value: edited}
GitHubActionsVariable new: {name: NEW, target: {repositoryRef: {name: api}}, value: new}
