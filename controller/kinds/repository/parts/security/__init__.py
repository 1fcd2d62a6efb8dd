"""`spec.security`: secret scanning, Dependabot security updates and the like."""
