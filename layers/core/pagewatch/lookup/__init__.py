"""Jobs, events, versions, destinations and times, from the words that people use for them. The CLI and MCP share it."""
