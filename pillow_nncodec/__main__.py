"""`python -m pillow_nncodec` is the `nncodec` command."""

from pillow_nncodec.cli.main import main

if __name__ == "__main__":
    main()
