"""Linear algebra for the encoders, on the calling thread and with little stack.

NumPy's own goes to BLAS and LAPACK, whose threads change the order of sums, and so an encoder's bytes. Limiting
those threads would change them for the whole process.
"""
