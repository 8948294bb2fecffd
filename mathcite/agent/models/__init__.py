"""Language models: finding one by name, running one in this process, and calling one within a budget."""
