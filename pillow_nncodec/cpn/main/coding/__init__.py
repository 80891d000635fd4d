"""The contexts and syntax of spec/cpn.md. One copy serves both directions."""
