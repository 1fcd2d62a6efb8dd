"""What works without a cluster: `plan` and `import`. Each is given the kinds as an argument."""
