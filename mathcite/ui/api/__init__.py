"""The HTTP API. Bodies are named as the Python arguments are, and replies are the Python types."""
