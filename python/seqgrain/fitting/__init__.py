"""From counts of aligned letters to a chosen scoring matrix."""
