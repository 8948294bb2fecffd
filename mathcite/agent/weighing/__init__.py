"""Which of the passages found answer the question."""
