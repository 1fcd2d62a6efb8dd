"""The GitHub organisation of one test: simulated, or real for the live check.

`rest` and `find` act as a person in the organisation would, with a token other than the
operator's. `traffic` is what the operator alone has sent.
"""

import json
import os
import re
import secrets
import time
import urllib.error
import urllib.request
from collections import Counter

# What a provider asks on a timer of its own, whatever its objects are doing.
PROVIDER_CHECK = re.compile(r"/orgs/[^/]+|/user|/rate_limit")


class SimulatedOrg:
    live = False
    operator_flags = ()
    consistency_window = 1.0  # reads do not lag unless a test says so
    short_drift_interval = 1.0

    def __init__(self, simulator, **settings):
        self.simulator = simulator
        self.org = simulator.create_org(**settings)
        self.login = self.org.login
        self.api_url = simulator.url
        self.credential = simulator.create_token(self.org)
        self.token = self.credential.value

    def rest(self, method, path, body=None):
        return self.simulator.rest(self.org.token, method, path, body).body

    def find(self, path):
        """The body of a GET, or None for a 404."""
        reply = self.simulator.rest(self.org.token, "GET", path, check=False)
        assert reply.status in (200, 404), reply
        return reply.body if reply.status == 200 else None

    def name(self, stem):
        """A name for something at the top level of the organisation."""
        return stem

    def outsider(self, stem="outsider"):
        """The login of a user who is not in the organisation."""
        login = f"{self.login}-{stem}"
        self.simulator.create_user(login)
        return login

    def member(self, stem="member"):
        """The login of an ordinary member."""
        login = self.outsider(stem)
        path = f"/orgs/{self.login}/memberships/{login}"
        if not self.find(path) and self.rest("PUT", path, {"role": "member"})["state"] == "pending":
            self.simulator.accept_invitation(self.org, login)
        return login

    def let_a_second_pass(self):
        """GitHub's timestamps count whole seconds, and are all that shows a secret's change."""
        self.simulator.advance_clock(self.org, 1)

    def traffic(self, _operator=None):
        """From now on."""
        return SimulatedTraffic(self)

    def remove_afterwards(self, path):
        """Nothing to do: the whole organisation is thrown away."""

    def close(self):
        self.simulator.clear_faults(self.org)

    def violations(self):
        return self.simulator.violations(self.org, clear=True)

    def state(self):
        return self.simulator.state(self.org)

    def configure(self, **settings):
        self.simulator.configure(self.org, **settings)

    def inject(self, effect, **match):
        return self.simulator.inject(self.org, effect, **match)


class SimulatedTraffic:
    def __init__(self, remote):
        self._remote = remote
        self._since = remote.simulator.cursor()

    def log(self, **match):
        """The simulator's records of the operator's requests."""
        found = self._remote.simulator.requests(self._remote.org, since=self._since, **match)
        return [r for r in found if r.credential != self._remote.org.token.label]

    def requests(self, *, provider_checks=True):
        wanted = [r for r in self.log() if provider_checks or not PROVIDER_CHECK.fullmatch(r.path)]
        return list(map(str, wanted))

    def writes(self):
        """A mutation is listed by what it does, as in `DELETE /graphql deleteSomething`."""
        return list(map(str, self.log(write=True)))

    def __str__(self):
        return "\n".join(
            f"{time.strftime('%H:%M:%S', time.gmtime(r.started))}.{int(r.started % 1 * 1000):03} "
            f"{r.status} {r.method} {r.path}{'?' if r.query else ''}{r.query} "
            f"{json.dumps(r.body)[:300] if r.body else ''}"
            for r in self.log()
        )


class LiveOrg:
    """A real, throw-away organisation. `tests/e2e/test_lifecycle.py` lists the variables."""

    live = True
    operator_flags = ("--github-writes-per-minute=30", "--github-reads-per-minute=300")
    consistency_window = 30.0
    short_drift_interval = 10.0

    @staticmethod
    def is_requested():
        return bool(os.environ.get("LIVE_GITHUB_ORG"))

    def __init__(self):
        self.login = _variable("LIVE_GITHUB_ORG")
        self.api_url = _variable("LIVE_GITHUB_API_URL").rstrip("/")
        self.token = _variable("LIVE_GITHUB_TOKEN")
        self._second_token = os.environ.get("LIVE_GITHUB_SECOND_TOKEN", self.token)
        self._suffix = secrets.token_hex(4)
        self._leftovers = []

    def rest(self, method, path, body=None):
        request = urllib.request.Request(
            self.api_url + path,
            None if body is None else json.dumps(body).encode(),
            {"User-Agent": "live-check", "Content-Type": "application/json"},
            method=method,
        )
        request.add_unredirected_header("Authorization", f"Bearer {self._second_token}")
        time.sleep(0.25 if method == "GET" else 1)  # the pace that GitHub asks for
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.loads(response.read() or "null")

    def find(self, path):
        return self._unless_absent("GET", path)

    def name(self, stem):
        return f"{stem}_{self._suffix.upper() if stem.isupper() else self._suffix}"

    def outsider(self):
        return _variable("LIVE_GITHUB_OUTSIDER")

    def member(self):
        return _variable("LIVE_GITHUB_MEMBER")

    def let_a_second_pass(self):
        time.sleep(1)

    def traffic(self, operator=None):
        return LiveTraffic(operator)

    def remove_afterwards(self, path):
        """`path` may be a function that gives it, or None, for a thing that goes by its ID."""
        self._leftovers.append(path)

    def close(self):
        for each in self._leftovers:
            if path := each() if callable(each) else each:
                self._unless_absent("DELETE", path)

    def violations(self):
        return []

    def _unless_absent(self, method, path):
        try:
            return self.rest(method, path)
        except urllib.error.HTTPError as error:
            if error.code != 404:
                raise
            return None


class LiveTraffic:
    """GitHub keeps no log for us, so this counts writes in the operator's metrics, and no reads."""

    def __init__(self, operator):
        self._operator = operator
        self._before = self._count() if operator else Counter()

    def writes(self):
        return list((self._count() - self._before).elements())

    def requests(self, *, provider_checks=True):
        return self.writes()

    def _count(self):
        name = "github_platform_operator_github_api_requests_total"
        answers = {
            f"{sample.labels['method']} {sample.labels['status_code']}": int(sample.value)
            for sample in self._operator.metrics(name).series(name)
        }
        # A GraphQL query is a POST answered with 200. A POST that creates is answered with 201.
        reads = ("GET", "POST 200")
        writes = Counter({key: n for key, n in answers.items() if not key.startswith(reads)})
        # So is a mutation, which shows only as a change that no REST write accounts for.
        name = "github_platform_operator_changes_total"
        changes = sum(int(each.value) for each in self._operator.metrics(name).series(name))
        accepted = sum(n for key, n in writes.items() if key.split()[1].startswith("2"))
        return writes + Counter(MUTATION=changes - accepted)

    def __str__(self):
        return "A live organisation keeps no request log."


def _variable(name):
    assert os.environ.get(name), f"the live check needs {name}"
    return os.environ[name]
