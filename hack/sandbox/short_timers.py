"""Run the operator with timers shorter than its flags allow, so that nobody waits for minutes.

    python short_timers.py '{"drift_interval": 2.0}' --kubeconfig=...

The first argument overrides fields of the settings. The rest are the flags of `run`.
"""

import dataclasses
import json
import sys

from controller.cli.flags import parse_settings
from controller.cli.run import serve


def main() -> None:
    sys.exit(serve(dataclasses.replace(parse_settings(sys.argv[2:]), **json.loads(sys.argv[1]))))


if __name__ == "__main__":
    main()
