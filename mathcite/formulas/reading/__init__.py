"""Text to layout tree."""
