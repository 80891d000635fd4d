"""The main profile of CPN."""
