"""Train the tables of the HPCA main profile."""
