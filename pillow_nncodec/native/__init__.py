"""What compiled code needs: C types, buffers, and the choice of instruction set."""
