"""Organisation roles: what assigns them, and what a leaver loses."""
