"""What `mathcite train` learns from a library, and how."""
