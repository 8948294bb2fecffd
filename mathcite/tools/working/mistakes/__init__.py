"""Common wrong rules, and finding the one that explains a step."""
