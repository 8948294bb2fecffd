"""SymPy and friends: comparing, entailment and computing, under a time limit."""
