"""One zip with every table and stored file, readable by either database and by every later version.

manifest.json       the format's version, the migration that the tables follow, and their columns
tables/MODEL.jsonl  a JSON array for each row
files/NAME          storage
"""

FORMAT_VERSION = 1
APP = "annotation"
MANIFEST = "manifest.json"
