"""What the two paper profiles have in common: they hold 8-bit grey and RGB, and `construct` parses their sections."""
