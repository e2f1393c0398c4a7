"""Reading images and preparing their pixels."""
