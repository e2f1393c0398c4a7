"""How much input is accepted. Each limit is checked against headers, before memory is spent."""

from labeling.errors import InputError

MAX_PIXELS = 150_000_000
MAX_SIDE = 65_000
MAX_PAGES = 1_000
MAX_FILE_BYTES = 10**9
MAX_ARCHIVE_BYTES = 50 * 10**9
MAX_ARCHIVE_FILES = 200_000
# Archives inside archives.
MAX_NESTING = 2
MAX_NAME_LENGTH = 500


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            "file_too_large",
            "The file is {size:.2f} GB; the limit is {most:g} GB.",
            size=size / 1e9,
            most=MAX_FILE_BYTES / 1e9,
        )


def check_stored_size(size: int, is_archive: bool) -> None:
    if not is_archive:
        check_file_size(size)
    elif size > MAX_ARCHIVE_BYTES:
        raise InputError(
            "archive_too_large",
            "The archive is {size:.1f} GB; the limit is {most:g} GB.",
            size=size / 1e9,
            most=MAX_ARCHIVE_BYTES / 1e9,
        )


def check_image_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError("no_pixels", "The image has no pixels.")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise InputError(
            "image_too_large",
            "The image is {width} × {height}; the limit is {megapixels} megapixels and {side:,} pixels "
            "a side.",
            width=width,
            height=height,
            megapixels=MAX_PIXELS // 10**6,
            side=MAX_SIDE,
        )


def check_page_count(count: int) -> None:
    if count < 1:
        raise InputError("no_image", "The file holds no image.")
    if count > MAX_PAGES:
        raise InputError(
            "too_many_pages", "The file has more than the limit of {most:,} pages.", most=MAX_PAGES
        )
