def test_a_renamed_branch_keeps_its_commits_and_stays_the_default(sim, org, api):
    api.repo(auto_init=True)
    assert api.get("R/branches/main")["commit"]["parents"] == []
    sim.push(org, "api", "main")
    sim.push(org, "api", "taken")
    api.refused(422, "new_name", "POST", "R/branches/main/rename", new_name="taken")
    api.refused(404, "Branch not found", "POST", "R/branches/other/rename", new_name="trunk")

    api.ok("POST", "R/branches/main/rename", new_name="trunk")

    assert api.get("R")["default_branch"] == "trunk"
    assert len(api.get("R/branches/trunk")["commit"]["parents"]) == 1
    assert api.status("GET", "R/branches/main") == 301


def test_custom_roles_are_listed_on_the_enterprise_plan_alone(sim, org, api):
    sim.configure(org, custom_roles={"Release": "write"})
    [role] = api.get("O/custom-repository-roles")["custom_roles"]
    assert (role["name"], role["base_role"]) == ("Release", "write")

    sim.configure(org, plan="team")

    assert api.status("GET", "O/custom-repository-roles") == 404
