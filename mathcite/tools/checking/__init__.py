"""The checker. All of it runs in the worker."""
