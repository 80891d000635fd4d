"""The paper profile of CPN."""
