"""What only the encoder needs: its choices of levels and weights, and the writing of sections."""
