"""LaTeX: projects, their numbering, their structure and their prose."""
