"""One reader per family of file formats. `labeling.imaging.decoding` chooses among them."""
