# Recorded by tests/release/record.py. Do not edit.
{--version: 0, 'run, unknown flag': 2, 'run, bad value': 1, 'status, no cluster': 1, 'plan, unknown flag': 1, 'import, no credential': 1}
