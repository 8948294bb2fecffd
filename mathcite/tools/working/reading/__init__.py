"""From the text of a step to the claims that it makes."""
