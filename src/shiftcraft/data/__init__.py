"""Finding, reading, splitting and packing images."""
