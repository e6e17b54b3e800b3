"""`fact_check` as a tool for agents: one definition, served to the Anthropic SDK and over MCP."""
