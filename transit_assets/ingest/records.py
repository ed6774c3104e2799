"""The records that ingest keeps of each source: what was landed, learnt and staged."""

from datetime import date

from pydantic import BaseModel

from transit_assets.ingest.files import Fingerprint
from transit_assets.ingest.values.dates import Orders
from transit_assets.warehouse.contracts import Contract
from transit_assets.warehouse.sql import identifier


class Part(BaseModel):
    """A table in a file. Most files have one; an archive or a workbook can have several."""

    name: str
    header: list[str] = []
    """The names of the columns that were landed."""
    rows: int = 0
    last_line: int = 0
    formats: list[str] = []
    decimal: str | None = "."
    is_snapshot: bool = False


class LandedFile(BaseModel):
    fingerprint: Fingerprint
    parts: list[Part]


class Landed(BaseModel):
    files: dict[str, LandedFile] = {}
    forgotten: str = ""
    """A digest of the drivers who were kept out."""
    withheld: list[str] = []
    """Columns that were not stored, because they tell drivers apart."""

    @property
    def parts(self) -> dict[str, Part]:
        return {part.name: part for file in self.files.values() for part in file.parts}


class Evidence(BaseModel):
    """What a file's values show of their formats. Times go by our names, numbers by key."""

    orders: dict[str, Orders] = {}
    marks: dict[str, str] = {}
    """A column's decimal mark."""
    examples: dict[str, str] = {}
    """A number that either mark would fit."""
    clocks: dict[str, str] = {}
    swapped: bool = False
    signs: tuple[int, int] = (1, 1)
    city: tuple[int, int] | None = None


class Formats(BaseModel):
    """How one file's values are read."""

    orders: dict[str, str] = {}
    marks: dict[str, str] = {}
    clocks: dict[str, str] = {}
    swapped: bool = False
    signs: tuple[int, int] = (1, 1)
    city: tuple[int, int] | None = None


class Other(BaseModel):
    """A column of the user's that is none of ours."""

    key: str
    name: str
    """In the staged table."""
    is_number: bool


class Learnt(BaseModel):
    """What a source's files showed, and later rows are read by."""

    others: list[Other] = []
    spellings: dict[str, tuple[str, ...]] = {}
    """For a staged column of categories, the one spelling of each."""
    formats: Formats = Formats()
    """Those that the files agree on."""
    precision: str | None = None
    answers: dict[str, tuple[str, ...]] = {}
    joined: list[dict[str, str]] = []
    """For each join, the name that each of its columns got."""

    def no_rows(self, table: Contract) -> str:
        """A select with the staged table's columns and no rows."""
        others = [
            f"null::{'double' if other.is_number else 'varchar'} as {identifier(other.name)}"
            for other in self.others
        ]
        return f"select {', '.join(['*', *others])} from ({table.no_rows})"


class Flaw(BaseModel):
    """Values of one column in one file that could not be used."""

    count: int = 0
    line: int = 0
    reason: str = ""


class StagedPart(BaseModel):
    digest: str
    rows: int
    evidence: Evidence
    formats: Formats = Formats()
    rejected: int = 0
    repeated: int = 0
    left_out: int = 0
    unjoined: int = 0
    unknown: dict[str, Flaw] = {}
    span: tuple[float, float] | None = None
    """Its earliest and latest time, in seconds since 1970."""
    dates: tuple[date, date] | None = None
    described: list[str] = []


class Staged(BaseModel):
    parts: dict[str, StagedPart] = {}
