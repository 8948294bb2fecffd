"""Where files come from (folders, archives, the web), and how they are opened."""
