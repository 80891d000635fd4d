"""What other formats hold beside their pixels: taking it out of a file, and putting it into one."""
