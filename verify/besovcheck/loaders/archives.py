"""Opening the zip archives in which numpy and torch keep tensors."""

import zipfile
from pathlib import Path

from besovcheck.loaders import MAX_FILE_BYTES
from besovcheck_reference.errors import InputError


def open_archive(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError("it is not a zip archive of tensors, or it is cut short") from None
    if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
        archive.close()
        raise InputError(f"unpacked, the file is past the limit of {MAX_FILE_BYTES // 2**30} GiB")
    return archive
