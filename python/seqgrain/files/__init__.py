"""Where data comes from and where it goes: sources, formats, outputs and the streaming driver."""
