"""Decisions that the operator, Observe mode and `plan` share. Nothing here does any I/O."""
