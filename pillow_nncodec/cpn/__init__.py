"""CPN: a colour table learned by a counter-propagation network, and an index per pixel (spec/cpn.md)."""
