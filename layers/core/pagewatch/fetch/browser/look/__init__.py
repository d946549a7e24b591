"""Capture how a rendered page looks. Only a render for a job with `visual` imports this."""
