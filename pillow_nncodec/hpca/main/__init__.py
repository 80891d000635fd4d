"""The main profile of HPCA."""
