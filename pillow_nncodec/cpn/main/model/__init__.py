"""The entropy model of spec/cpn.md. One copy serves both directions."""
