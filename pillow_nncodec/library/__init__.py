"""The C library's way through a file: kernels that only tools/c compiles. The package never loads them."""
