"""Run what could take minutes or gigabytes in a process of its own, within limits."""
