"""One module for each page of the specification, whose `vectors()` yields that page's vectors."""
