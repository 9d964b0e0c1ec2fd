"""Validates the checker against the runtime, against execution and against hard input."""
