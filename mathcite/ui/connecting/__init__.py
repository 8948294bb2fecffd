"""mathcite inside other programs: MCP and LangChain."""
