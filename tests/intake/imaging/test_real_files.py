"""Files that other programs wrote."""

import numpy as np
import pydicom
import pytest
from PIL import Image

from labeling.errors import InputError
from labeling.imaging.decoding import page_sizes, read_image, read_pages
from labeling.imaging.sources import walk
from labeling.imaging.tone import to_8bit

PAGES = {"dicom/emri_small.dcm": 10, "tiff/multipage.tiff": 3, "tiff/multipage-mmap.tiff": 3}
PAGES |= {"tiff/multipage_rgb.tif": 2}


@pytest.fixture
def images(shared_data):
    return shared_data / "formats" / "images"


def test_every_file_decodes_to_something_visible(images):
    with walk([images]) as entries:
        for entry in entries:
            assert entry.is_image(), entry.name
            if entry.name == "diconde/minimal.dcm":
                continue
            with entry.open() as file:
                pages = list(read_pages(file))
                assert [page.shape[1::-1] for page in pages] == page_sizes(file)
            assert len(pages) == PAGES.get(entry.name, 1)
            assert 10 < to_8bit(pages[0]).mean() < 245, entry.name


def test_a_diconde_file_without_dimensions_says_so(images):
    with pytest.raises(InputError, match="rows and columns"):
        read_image(images / "diconde/minimal.dcm")


@pytest.mark.parametrize(
    "names",
    [
        ("bmp/pal8.bmp", "bmp/pal8rle.bmp", "bmp/pal8topdown.bmp"),
        ("tiff/16bit.cropped.tif", "tiff/16bit.MM.cropped.tif", "tiff/16bit.deflate.tif"),
        ("tiff/12bit.cropped.tif", "tiff/12in16bit.tif"),
        tuple(f"dicom/MR_small{variant}.dcm" for variant in ("", "_RLE", "_bigendian", "_implicit")),
    ],
)
def test_encodings_of_one_picture_agree(images, names):
    first, *others = (read_image(images / name) for name in names)
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_rotated_photographs_come_upright(images, orientation):
    upright = read_image(images / "exif/Landscape_1.jpg").astype(int)
    assert np.median(np.abs(read_image(images / f"exif/Landscape_{orientation}.jpg") - upright)) < 3


def test_monochrome1_is_inverted(images):
    path = images / "dicom/RG3_J2KR.dcm"
    assert np.array_equal(read_image(path), 1023 - pydicom.dcmread(path).pixel_array)


def test_palettes_agree_with_pillow(images):
    for name in ("tiff/multipage-mmap.tiff", "tiff/multipage.tiff", "bmp/pal4.bmp"):
        assert np.array_equal(read_image(images / name), Image.open(images / name).convert("RGB"))
