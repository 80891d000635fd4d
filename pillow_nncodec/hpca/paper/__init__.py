"""The paper profile of HPCA."""
