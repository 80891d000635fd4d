"""HPCA: PCA across colours, then across blocks (spec/hpca.md)."""
