"""What is looked up and not ranked: links, proofs, printed numbers and the meanings of symbols."""
