"""Judge claims against what came before them. All of it but the ledger runs in the worker."""
