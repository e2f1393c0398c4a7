"""A zip writer whose memory does not grow with the number of files.

`zipfile` keeps about 500 bytes for each, and a release of 100,000 images with masks has a million.
"""

import shutil
import struct
import zlib
from collections.abc import Iterable
from typing import IO

STORED, DEFLATED = 0, 8
ZIP64_VERSION, MADE_ON_UNIX, UTF8_NAME = 45, 3 << 8, 0x800
# A fixed date, 1 January 1980, and fixed permissions keep equal contents byte for byte equal.
TIME, DATE, MODE = 0, 0x21, 0o100644 << 16
# Values from here up move to a ZIP64 field.
MAX_32, MAX_16 = 0xFFFFFFFF, 0xFFFF


class ZipWriter:
    def __init__(self, file: IO[bytes], directory: IO[bytes]) -> None:
        """`directory` is scratch space for the list of files that closes the archive."""
        self._file, self._directory, self._count = file, directory, 0

    def add(self, name: str, chunks: Iterable[bytes], size: int, compress: bool) -> None:
        encoded, offset, method = name.encode(), self._file.tell(), DEFLATED if compress else STORED
        # Deflating can add a little, so files near the limit count as large.
        is_large = size > MAX_32 // 2

        def header(checksum: int, packed: int, central: bool) -> bytes:
            far = central and offset >= MAX_32
            wide = [size, packed] * is_large + [offset] * far
            extra = struct.pack(f"<2H{len(wide)}Q", 1, 8 * len(wide), *wide) if wide else b""
            sizes = (MAX_32, MAX_32) if is_large else (packed, size)
            version = ZIP64_VERSION if wide else 20
            common = struct.pack(
                "<5H3I2H", version, UTF8_NAME, method, TIME, DATE, checksum, *sizes, len(encoded), len(extra)
            )
            if not central:
                return b"PK\3\4" + common + encoded + extra
            place = struct.pack("<3H2I", 0, 0, 0, MODE, min(offset, MAX_32))
            return b"PK\1\2" + struct.pack("<H", MADE_ON_UNIX | version) + common + place + encoded + extra

        start = offset + self._file.write(header(0, 0, central=False))
        checksum = 0
        deflater = zlib.compressobj(1, wbits=-15) if compress else None
        for chunk in chunks:
            checksum = zlib.crc32(chunk, checksum)
            self._file.write(deflater.compress(chunk) if deflater else chunk)
        if deflater:
            self._file.write(deflater.flush())
        end = self._file.tell()
        self._file.seek(offset)
        self._file.write(header(checksum, end - start, central=False))
        self._file.seek(end)
        self._directory.write(header(checksum, end - start, central=True))
        self._count += 1

    def finish(self) -> None:
        start, size, count = self._file.tell(), self._directory.tell(), self._count
        self._directory.seek(0)
        shutil.copyfileobj(self._directory, self._file)
        if count >= MAX_16 or max(start, size) >= MAX_32:
            fields = (44, ZIP64_VERSION, ZIP64_VERSION, 0, 0, count, count, size, start)
            self._file.write(b"PK\6\6" + struct.pack("<Q2H2I4Q", *fields))
            self._file.write(b"PK\6\7" + struct.pack("<IQI", 0, start + size, 1))
        count, size, start = min(count, MAX_16), min(size, MAX_32), min(start, MAX_32)
        self._file.write(b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, size, start, 0))
