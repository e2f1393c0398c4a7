"""Labels in and out: imports, exports, splits and releases."""
