"""Text, pages and figures, made from plain data."""
