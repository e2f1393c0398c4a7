"""DICOM and DICONDE."""

import zlib
from collections.abc import Callable
from typing import BinaryIO

import imagecodecs
import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.encaps import get_frame
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, apply_modality_lut, pixel_array

from labeling.errors import InputError
from labeling.imaging.limits import check_file_size, check_page_count
from labeling.imaging.pixels import Pixels
from labeling.imaging.readers.base import inverted, unsigned
from labeling.imaging.readers.raster import decode_deep_jpeg, decode_jpeg2000

# pydicom's own plugins for these are further packages, one of them under the GPL.
CODECS: dict[str, Callable[..., NDArray]] = {
    uid.JPEGExtended12Bit: decode_deep_jpeg,
    uid.JPEGLossless: decode_deep_jpeg,
    uid.JPEGLosslessSV1: decode_deep_jpeg,
    uid.JPEGLSLossless: imagecodecs.jpegls_decode,
    uid.JPEGLSNearLossless: imagecodecs.jpegls_decode,
    uid.HTJ2K: decode_jpeg2000,
    uid.HTJ2KLossless: decode_jpeg2000,
    uid.HTJ2KLosslessRPCL: decode_jpeg2000,
}
PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")


class DicomReader:
    is_portable = False

    def __init__(self, file: BinaryIO) -> None:
        _check_inflated_size(file)
        self.dataset = pydicom.dcmread(file, force=True, defer_size="1 MB")
        # pydicom would fetch deferred pixels by file name, which a stream may not have.
        self.dataset.filename, self.dataset.buffer = None, self.dataset.buffer or file
        self.dataset.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
        if not any(keyword in self.dataset for keyword in PIXEL_KEYWORDS):
            raise InputError("no_image", "The DICOM file holds no image.")
        if not (self.dataset.get("Rows") and self.dataset.get("Columns")):
            raise InputError("no_image_size", "The DICOM file does not state the image's rows and columns.")

    def sizes(self) -> list[tuple[int, int]]:
        frames = int(self.dataset.get("NumberOfFrames") or 1)
        check_page_count(frames)
        return [(self.dataset.Columns, self.dataset.Rows)] * frames

    def read(self, page: int) -> Pixels:
        dataset = self.dataset
        samples = _samples(dataset, page)
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            return unsigned(apply_color_lut(samples, dataset)[..., :3])
        # A linear rescale changes only the units, unless its slope is negative. A table can change anything.
        reversed_scale = float(dataset.get("RescaleSlope") or 1) < 0
        if dataset.get("ModalityLUTSequence"):
            samples = apply_modality_lut(samples, dataset)
        bits = dataset.get("BitsStored", 16)
        pixels = unsigned(samples, bits)
        white_is_low = (
            dataset.PhotometricInterpretation == "MONOCHROME1"
            or dataset.get("PresentationLUTShape") == "INVERSE"
        )
        return inverted(pixels, bits) if white_is_low != reversed_scale else pixels


def _samples(dataset: pydicom.Dataset, page: int) -> NDArray:
    decode = CODECS.get(dataset.file_meta.TransferSyntaxUID)
    if decode is None:
        return pixel_array(dataset, index=page)
    frame = get_frame(dataset.PixelData, page, number_of_frames=int(dataset.get("NumberOfFrames") or 1))
    shape = (dataset.Rows, dataset.Columns) + ((3,) if dataset.SamplesPerPixel > 1 else ())
    # Given the array, the codec refuses a frame that is not the size the header states.
    samples = decode(frame, out=np.empty(shape, np.uint8 if dataset.BitsStored <= 8 else np.uint16))
    if not dataset.get("PixelRepresentation"):
        return samples
    sign = 1 << (dataset.BitsStored - 1)
    return ((samples & (2 * sign - 1)).astype(np.int32) ^ sign) - sign


def _check_inflated_size(file: BinaryIO) -> None:
    """pydicom inflates a deflated file whole, before any header can be looked at."""
    read_preamble(file, force=True)
    meta = read_dataset(file, False, True, stop_when=lambda tag, vr, length: tag.group != 2)
    if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
        inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
        while chunk := file.read(1 << 14):
            size += len(inflater.decompress(chunk))
            check_file_size(size)
    file.seek(0)
