"""The options by which `solve` and `compare` describe a problem."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from verify.trusted.errors import InputError, located

if TYPE_CHECKING:
    from verify.data import Data
    from verify.model.problem import Problem

Text = str | None
Digits = Annotated[int, Option(metavar="N", help="Certified digits.")]
Jobs = Annotated[int, Option(metavar="N", help="Processes to work in; -1 is one for each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to send the work to.")]
At = Annotated[Path | None, Option(metavar="POINTS", help="A file of further inputs at which to predict.")]


@dataclass(frozen=True)
class ProblemOptions:
    """Every field is a part of the problem, or else a data key of a suite."""

    loss: Annotated[str, Option(metavar="LOSS", help="Such as logistic or huber:alpha=1.")]
    kernel: Annotated[str, Option(metavar="KERNEL", help="Such as gaussian:width=2.")]
    lam: Annotated[Text, Option("--lambda", metavar="X", help="Read exactly: 0.1 is 1/10.")] = None
    C: Annotated[Text, Option("--C", metavar="X", help="In place of lambda: 1/(2 lambda n), as in LIBSVM.")] = None
    intercept: Annotated[bool, Option("--intercept", help="Fit f + b, with no penalty on b.")] = False
    pairwise: Annotated[Text, Option(metavar="difference|ranking", help="Learn from pairs of rows.")] = None
    box: Annotated[Text, Option(metavar="LOW,HIGH", help="Keep every feature within these limits.")] = None
    offset: Annotated[Text, Option(metavar="X", help="A fixed offset, added to f inside the loss.")] = None
    builtin: Annotated[Text, Option(metavar="NAME", help="A data set of scikit-learn, in place of DATA.")] = None
    target: Annotated[Text, Option(metavar="COLUMN", help="The column of y. Default: the last.")] = None
    features: Annotated[
        list[str] | None, Option(metavar="A,B,...", help="The columns of x. Default: all the others.")
    ] = None
    one_hot: Annotated[
        list[str] | None, Option(metavar="A,B,...", help="Columns of categories: each value becomes a feature.")
    ] = None
    weight: Annotated[Text, Option(metavar="COLUMN", help="A column of weights.")] = None
    positive: Annotated[Text, Option(metavar="LABEL", help="The label that counts as +1.")] = None
    missing: Annotated[Text, Option(metavar="drop", help="Leave out rows with a missing cell.")] = None
    standardize: Annotated[bool, Option("--standardize", help="Centre and scale each feature.")] = False
    noise: Annotated[Text, Option(metavar="LAW", help="Such as cauchy:scale=1, centred at each y.")] = None
    sheet: Annotated[Text, Option(metavar="NAME", help="Of a workbook that has several.")] = None
    encoding: Annotated[Text, Option(metavar="NAME", help="Default: UTF-8.")] = None
    format: Annotated[Text, Option(metavar="csv|arff|libsvm|npz", help="Where the file does not show it.")] = None
    delimiter: Annotated[Text, Option(metavar="comma|semicolon|tab|bar|space", help="Likewise.")] = None
    decimal: Annotated[Text, Option(metavar="point|comma", help="Likewise.")] = None
    header: Annotated[Text, Option(metavar="true|false", help="Whether the first line names the columns.")] = None
    skip: Annotated[Text, Option(metavar="N", help="Lines to pass over at the top.")] = None
    rows: Annotated[Text, Option(metavar="N", help="Use the first N rows only.")] = None
    dimension: Annotated[Text, Option(metavar="N", help="The number of features of a LIBSVM file.")] = None
    first_index: Annotated[Text, Option(metavar="0|1", help="The index of its first feature.")] = None

    def _given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value not in (None, False, [])}

    def _setting(self) -> dict[str, Any]:
        from verify.trusted.problem.problem import KEYS

        return {key: value for key, value in self._given().items() if key in {*KEYS, *KEYS.values(), "C"}}

    def load(self, file: Path | None, like: "Data | None" = None, group: str | None = None) -> "Data":
        from verify.data import load_data
        from verify.model.loss import read_loss

        keys = {key: value for key, value in self._given().items() if key not in self._setting()}
        for key in keys.keys() & {"features", "one_hot"}:
            keys[key] = [name for listed in keys[key] for name in listed.split(",")]
        if (self.lam is None) == (self.C is None):
            raise InputError("give either --lambda or --C" + ("" if self.C is None else ", not both"))
        if file is None and self.builtin is None:
            raise InputError("give a DATA file, or --builtin NAME")
        with located("--loss"):
            labels = read_loss(self.loss).family.argument == "margin" and self.pairwise is None
        return load_data({**keys, "file": file and str(file), "group": group}, Path(), labels=labels, like=like)

    def problem(self, data: "Data") -> "Problem":
        from verify.data.matrices import kernel_for
        from verify.model.problem import Problem
        from verify.model.shorthand import read_shorthand

        box = self.box and read_shorthand(f"box:sides=[{self.box}]")["sides"]
        with located("kernel"):
            kernel, data = kernel_for(self.kernel, data, Path())
        setting = {**self._setting(), "box": box, "kernel": kernel}
        return Problem(data.x, data.y, weights=data.weights, noise=data.noise, **setting)


def with_problem_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of ProblemOptions in place of the command's first parameter."""
    shared = inspect.signature(ProblemOptions).parameters.values()
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def expanded(**given: Any) -> None:
        command(ProblemOptions(**{field.name: given.pop(field.name) for field in fields(ProblemOptions)}), **given)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*shared, *own)]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
