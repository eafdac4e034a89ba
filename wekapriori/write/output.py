"""Choose a format, and put text into a file without ever leaving half of it there."""

import os
import stat
from collections.abc import Iterable, Iterator

from wekapriori.errors import InputError, check_choice
from wekapriori.write import formats
from wekapriori.write.sheet import Sheet

FORMATS = ("text", "csv", "json", "html")


def format_of(file: str | os.PathLike[str] | None) -> str:
    """The format that a file's name suggests."""
    suffix = os.fspath(file or "").lower().removesuffix(".gz").rpartition(".")[2]
    return suffix if suffix in FORMATS else "text"


def render(sheet: Sheet, format: str) -> Iterator[str]:
    check_choice("--format", format, FORMATS)
    if format == "html":
        from wekapriori.write.html import page

        return page(sheet)
    return {"text": formats.text, "csv": formats.csv, "json": formats.json}[format](sheet)


def replace_file(file: str | os.PathLike[str], pieces: Iterable[str]) -> None:
    """Write beside the file, and move into its place only when all has been written."""
    import gzip
    from pathlib import Path

    given = Path(file)
    try:
        in_place = given.exists() and not given.is_file()  # a device or a pipe cannot be replaced
        target = given if in_place else given.resolve()
        draft = target if in_place else target.with_name(f".wekapriori-{os.urandom(6).hex()}.tmp")
        try:
            if not in_place and target.exists():
                mode = stat.S_IMODE(target.stat().st_mode)
                target.open("a").close()  # a file that may not be written is not replaced either
                draft.touch(mode)
                draft.chmod(mode)
            opener = gzip.open if given.suffix.lower() == ".gz" else open
            with opener(draft, "wt", encoding="utf-8", newline="\n") as stream:
                stream.writelines(pieces)
            if not in_place:
                draft.replace(target)
        finally:
            if not in_place:
                draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {given}: {error.strerror}") from error
