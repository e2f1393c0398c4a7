import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from unittest.mock import Mock

import imagecodecs
import numpy as np
import pydicom
import pytest
import tifffile
from PIL import Image, ImageOps
from pydicom import uid

from labeling.errors import InputError
from labeling.imaging import limits
from labeling.imaging.budget import PixelBudget
from labeling.imaging.decoding import page_sizes, read_image, read_pages
from labeling.imaging.readers import tiff as tiff_reader
from labeling.imaging.tone import to_8bit, to_grey

RNG = np.random.default_rng(0)
GREY8 = RNG.integers(0, 256, (24, 40), np.uint8)
GREY12 = RNG.integers(0, 4096, (24, 40), np.uint16)
GREY16 = RNG.integers(0, 65536, (24, 40), np.uint16)
RGB8 = RNG.integers(0, 256, (24, 40, 3), np.uint8)
RGB16 = RNG.integers(0, 65536, (24, 40, 3), np.uint16)


def tiff(*pages, **options):
    file = BytesIO()
    with tifffile.TiffWriter(file, byteorder=options.pop("byteorder", "<")) as writer:
        for page in pages:
            writer.write(page, **options)
    return file


def png(pixels):
    return BytesIO(imagecodecs.png_encode(pixels))


def saved(image, format, **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file


def dicom(pixels, photometric="MONOCHROME2", bits=12, syntax=None, **elements):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = uid.DigitalXRayImageStorageForPresentation
    dataset.set_pixel_data(pixels, photometric, bits)
    dataset.update(elements)
    if syntax:
        dataset.file_meta.TransferSyntaxUID = syntax
    file = BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file


def dicom_htj2k(pixels):
    dataset = pydicom.dcmread(BytesIO(dicom(pixels).getvalue()))
    dataset.file_meta.TransferSyntaxUID = uid.HTJ2KLossless
    dataset.PixelData = pydicom.encaps.encapsulate([imagecodecs.htj2k_encode(pixels, reversible=True)])
    file = BytesIO()
    dataset.save_as(file)
    return file


def with_alpha(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], np.iinfo(pixels.dtype).max, pixels.dtype)])


EXACT = {
    "png 16": (png(GREY16), GREY16),
    "png 16 rgb": (png(RGB16), RGB16),
    "png rgba": (png(with_alpha(RGB8)), RGB8),
    "png grey and alpha": (png(with_alpha(GREY16)), GREY16),
    "png grey as rgb": (png(np.dstack([GREY8] * 3)), GREY8),
    "png 1 bit": (saved(Image.fromarray(GREY8 > 99), "PNG"), (GREY8 > 99) * np.uint8(255)),
    "png palette": (saved(Image.fromarray(GREY8).convert("P"), "PNG"), GREY8),
    "bmp": (saved(Image.fromarray(RGB8), "BMP"), RGB8),
    "tiff big-endian": (tiff(GREY16, byteorder=">"), GREY16),
    "tiff 16 rgb": (tiff(RGB16, compression="lzw"), RGB16),
    "tiff planes": (tiff(np.moveaxis(RGB16, 2, 0), photometric="rgb", planarconfig="separate"), RGB16),
    "tiff tiles": (tiff(GREY16, tile=(16, 16), compression="zlib"), GREY16),
    "tiff white is zero 8": (tiff(255 - GREY8, photometric="miniswhite"), GREY8),
    "tiff white is zero 16": (tiff(65535 - GREY16, photometric="miniswhite"), GREY16),
    "tiff whole floats": (tiff(GREY12.astype(np.float32)), GREY12),
    "tiff 32 bits": (tiff(GREY16.astype(np.uint32)), GREY16),
    "tiff palette": (saved(Image.fromarray(GREY8).convert("P"), "TIFF"), GREY8),
    "tiff cmyk": (saved(Image.fromarray(RGB8).convert("CMYK"), "TIFF"), RGB8),
    "pgm": (saved(Image.fromarray(GREY8), "PPM"), GREY8),
    "pgm 12": (BytesIO(b"P5\n# detector\n40 24\n4095\n" + GREY12.astype(">u2").tobytes()), GREY12),
    "ppm 16": (BytesIO(b"P6 40 24 65535\n" + RGB16.astype(">u2").tobytes()), RGB16),
    "webp": (saved(Image.fromarray(RGB8), "WEBP", lossless=True), RGB8),
    "jpeg 2000": (BytesIO(imagecodecs.jpeg2k_encode(GREY12, level=0, bitspersample=12)), GREY12),
    "jpeg 2000 codestream": (BytesIO(imagecodecs.jpeg2k_encode(RGB16, level=0, codecformat="j2k")), RGB16),
    "dicom htj2k": (dicom_htj2k(GREY12), GREY12),
    "dicom": (dicom(GREY12), GREY12),
    "dicom rgb": (dicom(RGB8, "RGB", 8), RGB8),
    "dicom monochrome1": (dicom(4095 - GREY12, "MONOCHROME1", PresentationLUTShape="INVERSE"), GREY12),
    "dicom negative slope": (dicom(4095 - GREY12, RescaleSlope=-1, RescaleIntercept=4095), GREY12),
    "dicom deflated": (dicom(GREY12, syntax=uid.DeflatedExplicitVRLittleEndian), GREY12),
    "dicom without preamble": (BytesIO(dicom(GREY12).getvalue()[132:]), GREY12),
}


@pytest.mark.parametrize("case", EXACT)
def test_decodes_exactly(case):
    file, expected = EXACT[case]
    pixels = read_image(file)
    assert pixels.dtype == expected.dtype
    assert np.array_equal(pixels, expected)
    assert page_sizes(file) == [(40, 24)]


@pytest.mark.parametrize(
    "values",
    [GREY16 / 65535, GREY16 * 1e-9 + 7, GREY16 - 32768.0, (GREY16.astype(int) - 32768).astype(np.int16)],
)
def test_fractions_and_negatives_keep_their_order_and_depth(values):
    assert np.abs(to_grey(read_image(tiff(values))) - to_grey(GREY16)).max() < 1e-4


def test_undefined_floats_do_not_spoil_the_rest():
    values = GREY16 / 65535
    values[0, :3] = np.nan, np.inf, -np.inf
    assert np.abs(to_grey(read_image(tiff(values))) - to_grey(GREY16))[1:].max() < 0.01


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_orientation(format, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    file = saved(Image.fromarray(GREY8), format, exif=exif)
    stored = (
        Image.open(file) if format == "JPEG" else Image.open(saved(Image.fromarray(GREY8), "PNG", exif=exif))
    )
    expected = ImageOps.exif_transpose(stored)
    assert np.array_equal(read_image(file), expected)
    assert page_sizes(file) == [expected.size]


def test_jpeg_in_tiff_is_rgb():
    red = np.full((32, 32, 3), (200, 30, 30), np.uint8)
    assert np.abs(read_image(tiff(red, compression="jpeg")).astype(int) - red).max() <= 3


def test_twelve_bit_jpeg():
    ramp = np.tile(np.linspace(0, 4095, 64).astype(np.uint16), (32, 1))
    pixels = read_image(BytesIO(imagecodecs.jpeg8_encode(ramp, level=98, bitspersample=12)))
    assert np.abs(pixels.astype(int) - ramp).max() < 16


@pytest.mark.parametrize("offset", [0, -2048])
@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless])
def test_lossless_jpeg_in_dicom(syntax, offset):
    values = GREY12.astype(np.int16) + offset if offset else GREY12
    stored = values.view(np.uint16) & 4095
    dataset = pydicom.dcmread(BytesIO(dicom(values).getvalue()))
    if syntax == uid.JPEGLSLossless:
        frame = imagecodecs.jpegls_encode(stored)
    else:
        frame = imagecodecs.jpeg8_encode(stored, lossless=True, predictor=1, bitspersample=12)
    dataset.PixelData = pydicom.encaps.encapsulate([frame])
    dataset.file_meta.TransferSyntaxUID = syntax
    file = BytesIO()
    dataset.save_as(file)
    assert np.array_equal(read_image(file), read_image(dicom(values)))


def test_large_dicom_from_a_stream_and_a_path(tmp_path):
    large = np.tile(GREY12, (40, 20))
    (tmp_path / "frame").write_bytes(dicom(large).getvalue())
    assert np.array_equal(read_image(dicom(large)), large)
    assert np.array_equal(read_image(tmp_path / "frame"), large)


def test_each_page_is_an_image():
    for file in (tiff(GREY12, GREY12[::-1]), dicom(np.stack([GREY12, GREY12[::-1]]))):
        assert np.array_equal(list(read_pages(file)), [GREY12, GREY12[::-1]])
        with pytest.raises(InputError, match="no page 3"):
            read_image(file, 2)


def test_a_thumbnail_is_not_a_page():
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(GREY8[::4, ::4], subfiletype=1)
        writer.write(GREY16)
    assert np.array_equal(list(read_pages(file)), [GREY16])


@pytest.mark.parametrize("case", [*EXACT, "jpeg"])
def test_a_truncated_file_is_refused(case):
    data = (EXACT[case][0] if case in EXACT else saved(Image.fromarray(RGB8), "JPEG")).getvalue()
    with pytest.raises(InputError):
        read_image(BytesIO(data[: len(data) * 2 // 3]))


@pytest.mark.filterwarnings("ignore")
def test_damage_anywhere_gives_pixels_or_a_message():
    rng = np.random.default_rng(1)
    refused = 0
    for file, _ in EXACT.values():
        for _ in range(12):
            data = np.frombuffer(file.getvalue(), np.uint8).copy()
            data[rng.integers(0, min(len(data), 400), 3)] = rng.integers(0, 256, 3)
            try:
                assert read_image(BytesIO(data.tobytes())).dtype in (np.uint8, np.uint16)
            except InputError:
                refused += 1
    assert refused


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"GIF89a....", "not a PNG, JPEG")])
def test_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_image(BytesIO(data))


def test_too_many_pixels_are_refused_from_the_header():
    data = bytearray(png(GREY8).getvalue())
    data[16:24] = struct.pack(">II", 20_000, 20_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="20000 × 20000; the limit is 150 megapixels"):
        read_image(BytesIO(data))


def test_too_many_pages_are_refused():
    for file in (tiff(*[GREY8[:2, :2]] * (limits.MAX_PAGES + 1)), dicom(GREY12, NumberOfFrames=10**6)):
        with pytest.raises(InputError, match="1,000 pages"):
            page_sizes(file)


def test_too_many_bytes_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "sparse.png").open("wb") as file:
        file.truncate(2 * limits.MAX_FILE_BYTES)
    with pytest.raises(InputError, match="the limit is 1 GB"):
        read_image(tmp_path / "sparse.png")

    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="the limit"):
        page_sizes(dicom(np.zeros((200, 200), np.uint16), syntax=uid.DeflatedExplicitVRLittleEndian))


def test_twelve_bits_in_sixteen_are_neither_black_nor_white():
    ramp = np.tile(np.arange(4096, dtype=np.uint16), (64, 1))
    ramp[5, 5] = 65535
    assert to_grey(ramp).mean() == pytest.approx(0.5, abs=0.01)
    assert to_8bit(ramp).mean() == pytest.approx(127.5, abs=2)


@pytest.mark.parametrize(("value", "grey"), [(0, 0), (4095, 1), (65535, 1)])
def test_a_constant_image_keeps_its_tone(value, grey):
    assert (to_grey(np.full((4, 4), value, np.uint16)) == grey).all()


def test_a_pass_over_many_pages_reads_the_headers_once(tmp_path, monkeypatch):
    path = tmp_path / "stack.tif"
    path.write_bytes(tiff(*(GREY8 // 2 + np.uint8(page) for page in range(30))).getvalue())
    spy = Mock(wraps=tiff_reader._read_layout)
    monkeypatch.setattr(tiff_reader, "_read_layout", spy)
    assert [read_image(path, page)[0, 0] - GREY8[0, 0] // 2 for page in range(30)] == list(range(30))
    assert spy.call_count == 1


def test_a_second_large_image_waits_for_room_and_a_small_one_does_not():
    budget = PixelBudget(120)

    def try_for(pixels):
        with budget.room_for(pixels, timeout=0):
            return True

    with ThreadPoolExecutor(1) as other_thread:
        with budget.room_for(100):
            assert try_for(100)
            assert other_thread.submit(try_for, 20).result()
            with pytest.raises(TimeoutError):
                other_thread.submit(try_for, 100).result()
        assert other_thread.submit(try_for, 500).result()
