"""`plan` and `import` with a credential of another organisation, and with telling names."""

import pytest

from tests.offline.organisation import command
from tests.support.planning import new


@pytest.mark.parametrize("kind", ["app", "fine-grained"])
def test_a_credential_of_another_organisation_is_refused(github, plan, tmp_path, kind):
    other, flags, token = github.simulator.create_org(), (), None
    if kind == "app":
        app = github.simulator.create_app(other)
        (key := tmp_path / "key.pem").write_text(app.private_key)
        flags = f"--app-id={app.id}", f"--installation-id={app.installation_id}"
        flags += (f"--private-key={key}",)
    else:
        token = github.simulator.create_token(other, kind=kind).value
    manifests, out = plan.saved([new.repository()]), tmp_path / "out"

    for arguments in (("plan", "-f", manifests), ("import", "--out", out)):
        done = command(github, *arguments, *flags, token=token)
        assert done.returncode == 1
        assert ("not installed on" if kind == "app" else "not a member of") in done.stderr
    assert not out.exists()


def test_a_name_that_sounds_like_a_rate_limit_is_planned_like_any_other(plan):
    names = "abuse-detection", "secondary-rate-limit", *(f"other-{n}" for n in range(10))

    result = plan([new.repository(name) for name in names])

    assert (result.status, len(result.changes())) == (2, 12)
    assert "/graphql" in str(result.requests)
    assert "rate limit" not in result.err
