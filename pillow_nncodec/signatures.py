"""How files of the two formats begin. Registration needs this before NumPy or construct is loaded."""

SIGNATURES = {"CPN": b"\x8fCPN", "HPCA": b"\x8fHPC"}
