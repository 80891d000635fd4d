"""Building the npm package and the viewer from adapters/web."""
