"""Label volumes, whose bands are slices (spec/cpn-labels.md)."""
