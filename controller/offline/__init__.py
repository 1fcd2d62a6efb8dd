"""`plan` and `import`: the engine's work without a cluster. The operator never imports this."""
