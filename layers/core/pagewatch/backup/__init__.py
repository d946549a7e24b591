"""Carry all that a deployment stores to another, in parts that each fit one request."""
