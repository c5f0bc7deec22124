"""A table, described once for the page, for a spreadsheet and for LaTeX."""

from dataclasses import dataclass

import pandas as pd

from followlab.core.spreadsheet import to_csv
from followlab.report.legend import Legend
from followlab.report.text.vocabulary import GROUPS, quantity, with_interval

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # these would be read as options of a line's end
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "²": r"\textsuperscript{2}",
        "³": r"\textsuperscript{3}",
        "−": "$-$",
        "–": "--",
    }
)


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # what a number is sorted by; None for text
    colour: str = ""  # of a model


@dataclass(frozen=True)
class Sheet:
    """`columns` are those shown, with their headings; an empty heading means the usual one."""

    title: str
    data: str
    table: pd.DataFrame
    columns: dict[str, str]
    legend: Legend

    @property
    def shown(self) -> list[str]:
        return [name for name in self.columns if name in self.table and self.table[name].notna().any()]

    @property
    def headings(self) -> list[Cell]:
        return [
            Cell(self.columns[name] or quantity(name), 0 if self._is_number(name) else None)
            for name in self.shown
        ]

    @property
    def blocks(self) -> dict[str, list[list[Cell]]]:
        """Rows of cells under the name of each group, or all under an empty name."""
        grouped = "group" in self.table and "group" not in self.columns
        numeric = {name: self._is_number(name) for name in self.shown}
        blocks: dict[str, list[list[Cell]]] = {name: [] for name in ("", *GROUPS.values())}
        for row in self.table.to_dict("records"):
            cells = [_cell(row, name, is_number, self.legend) for name, is_number in numeric.items()]
            blocks[GROUPS[row["group"]] if grouped else ""].append(cells)
        return {name: rows for name, rows in blocks.items() if rows}

    def _is_number(self, column: str) -> bool:
        return self.table[column].dtype.kind in "iuf"

    def as_csv(self) -> str:
        """Every column, unrounded."""
        return to_csv(self.table)

    def as_latex(self) -> str:
        """A float that needs the packages booktabs and graphicx, and shrinks to the line if too wide."""

        def line(cells: list[Cell]) -> str:
            return " & ".join(latex_text(cell.text) for cell in cells) + r" \\"

        headings = self.headings
        lines = [r"\toprule", line(headings)]
        for name, rows in self.blocks.items():
            title = [rf"\multicolumn{{{len(headings)}}}{{l}}{{\textit{{{name}}}}} \\"] if name else []
            lines += [r"\midrule", *title, *map(line, rows)]
        alignment = "".join("l" if cell.value is None else "r" for cell in headings)
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs,graphicx}",
                r"\begin{table*}\centering",
                rf"\caption{{{latex_text(f'{self.title}. Data: {self.data}').rstrip('.')}.}}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{alignment}}}",
                *lines,
                r"\bottomrule",
                r"\end{tabular}}",
                "\\end{table*}\n",
            ]
        )


def latex_text(text: str) -> str:
    """Text that LaTeX prints and does not obey."""
    return "".join(c if c.isprintable() else " " for c in text).translate(_LATEX)


def _cell(row: dict, column: str, is_number: bool, legend: Legend) -> Cell:
    value = row[column]
    if is_number:
        return Cell(with_interval(row, column), value)
    if column == "real":
        return Cell("real" if value else "not shown")
    if column in ("model", "rival"):
        return Cell(legend[value].label, colour=legend[value].colour)
    if column in ("measure", "metric"):
        return Cell(value.replace("idm_", "IDM ").replace("_", " "))
    return Cell(GROUPS[value] if column == "group" else "" if pd.isna(value) else str(value))
