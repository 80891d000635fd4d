"""The `nncodec` command. Modules that declare a command load NumPy and Pillow only once it runs."""
