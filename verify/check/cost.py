"""About how long the second checker takes, from sizes alone, so that a file is treated alike on every machine.

The rates are seconds on a core of 2 GHz at 600 bits.
"""

from typing import Any

_KERNEL_VALUE, _TERM, _SEARCHED_VALUE, _SEARCH = 3e-5, 1e-4, 3e-5, 15


def independent_seconds(document: dict[str, Any]) -> float:
    """Of a well-formed file."""
    if "neighbourhood" in document:
        return _audit(document) if "proof" in document else 0
    if "experiments" not in document:
        bits = 4 * max(len(str(a)) for a in document["coefficients"])
        return _minimizer(document["problem"], len(document["coefficients"]), len(document["at"]), bits)
    minimizers = document.get("minimizers", ())
    seconds = sum(_minimizer(each["problem"], len(each["coefficients"]), 0, each["bits"]) for each in minimizers)
    for evidence in (record["evidence"] for record in document["experiments"] if "evidence" in record):
        for link in evidence.get("links", [evidence]):
            inputs = sum(len(minimizers[place]["coefficients"]) for place in link["minimizers"])
            searches = sum(
                hint.get("search", 0) * _SEARCHED_VALUE + _SEARCH * ("cover" in hint) for hint in link["sup"]
            )
            seconds += inputs**2 * _KERNEL_VALUE + min(searches, _SEARCH)
    return seconds + sum(map(independent_seconds, document.get("audits", {}).values()))


def _audit(document: dict[str, Any]) -> float:
    rows, points, proof = document["problem"]["rows"], len(document["points"]), document["proof"]
    kernel = rows * (rows + points) * _KERNEL_VALUE
    varies = any(proof["model"][key] for key in ("scaling", "gamma_scale", "refitted"))
    varies |= bool(document["neighbourhood"].keys() & {"width", "gamma"})
    # A refit needs the kernel at its support vectors alone, here taken as half the rows. Gaussians are the quickest.
    refit = rows * _TERM * 5 + varies * kernel / (20 if proof["model"]["kernel"]["name"] == "gaussian" else 2)
    costs = {
        "lagrangian": rows**2 * _TERM,
        "box": rows * (rows + points) * _TERM,
        "ellipsoid": rows * (4 + points / 4) * _TERM,
    }

    def tree(node: dict[str, Any]) -> float:
        own = sum(costs.get(kind, refit) for leaves in node.get("leaves", ()) for leaf in leaves for kind in leaf)
        return own + sum(map(tree, node.get("children", ())))

    return kernel + sum(map(tree, [*proof["members"], *(cover["tree"] for cover in proof["covers"])]))


def _minimizer(problem: dict[str, Any], inputs: int, points: int, bits: int) -> float:
    """An intercept is found by bisection, one pass over the terms for each bit."""
    terms = inputs**2 if "pairwise" in problem else inputs * (1 + bits // 4 * ("intercept" in problem))
    return (inputs * (inputs + points) * _KERNEL_VALUE + terms * _TERM) * max(1, bits / 600) ** 2
