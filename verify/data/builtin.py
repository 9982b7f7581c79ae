"""The small data sets that scikit-learn ships, as the decimals that they are published with."""

from functools import cache

from verify.data.table import Table, folded
from verify.model.keys import unknown

# By default scikit-learn rescales the diabetes data, which leaves 17-digit floats.
_ARGUMENTS = {"breast_cancer": {}, "diabetes": {"scaled": False}, "iris": {}, "wine": {}}


@cache
def read_builtin(name: str) -> tuple[Table, dict[str, str]]:
    """The table, and the number that stands for each class's name."""
    if name not in _ARGUMENTS:
        raise unknown("data set", name, _ARGUMENTS)
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(**_ARGUMENTS[name])
    # The shortest text that gives a float back is the decimal that it was read from.
    rows = [[*map(repr, x), repr(y)] for x, y in zip(bunch.data.tolist(), bunch.target.tolist(), strict=True)]
    classes = {folded(str(label)): str(number) for number, label in enumerate(bunch.get("target_names", ()))}
    legend = ", ".join(f"{number} is {label}" for label, number in classes.items())
    notes = (f"In the column 'target', {legend}.",) if classes else ()
    return Table("typed", (*map(str, bunch.feature_names), "target"), rows, notes=notes), classes
