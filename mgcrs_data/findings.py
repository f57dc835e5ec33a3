"""What a check of a corpus or a graph reports."""

from msgspec import Struct, field


class Finding(Struct, frozen=True):
    """One breach of a rule, and the place where it is."""

    rule: str
    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message} [{self.rule}]"


class Report(Struct, frozen=True):
    """Errors make data unusable or a score wrong. Warnings mark what is merely odd."""

    errors: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    def __add__(self, other: Report) -> Report:
        return Report(self.errors + other.errors, self.warnings + other.warnings)
