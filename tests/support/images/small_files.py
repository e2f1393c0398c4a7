"""Small image files for the intake tests."""

from io import BytesIO
from zipfile import ZipFile

import imagecodecs
import numpy as np

from annotation.intake.services.ingest import take_in
from labeling.imaging.sources import Entry
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate


def frame(seed):
    return simulate(seed, Product.small()).pixels


def png(pixels):
    return imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1)


def zipped(members):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def entries(files):
    """From names and bytes, or names and pixels."""
    encoded = {name: data if isinstance(data, bytes) else png(data) for name, data in files.items()}
    return [Entry(name, lambda data=data: BytesIO(data)) for name, data in encoded.items()]


def ingest(project, files):
    return list(take_in(project, entries(files)))
