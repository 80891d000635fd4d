"""Tables of colours: their trees, and the way between pixels and indices."""
