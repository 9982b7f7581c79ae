"""The symbols in which bounds and claims are written. docs/mathematics.md defines them."""

from sympy import Symbol, symbols

lip = Symbol("lip", positive=True)
smooth = Symbol("smooth", positive=True)
kappa = Symbol("kappa", positive=True)
lam1 = Symbol("lam1", positive=True)
lam2 = Symbol("lam2", positive=True)
lam_min = Symbol("lam_min", positive=True)
lam_max = Symbol("lam_max", positive=True)
p = Symbol("p", positive=True)
# Distances can be zero.
tv = Symbol("tv", nonnegative=True)
delta = Symbol("delta", nonnegative=True)
delta_p = Symbol("delta_p", nonnegative=True)
eta = Symbol("eta", nonnegative=True)
n = Symbol("n", positive=True)
ymax = Symbol("ymax", nonnegative=True)
# With a free intercept. A diameter of 0 makes both functions 0, and no bound divides by it.
diameter = Symbol("diameter", positive=True)
intercept_shift = Symbol("intercept_shift", nonnegative=True)
# Of a pairing of the rows.
MOVES = symbols("unpaired move_x move_y move_x_rms move_y_rms", nonnegative=True)
unpaired, move_x, move_y, move_x_rms, move_y_rms = MOVES

SYMBOLS = {s.name: s for s in (lip, smooth, kappa, lam1, lam2, lam_min, lam_max, tv, delta, delta_p, eta, p, n, ymax)}
SYMBOLS |= {s.name: s for s in (diameter, intercept_shift, *MOVES)}
# A theorem on one may use the best bound on an earlier one.
QUANTITIES = ("spread", "sup", "lp", "rkhs", "risk")
# A claim may tie one quantity to another.
OF_CLAIMS = SYMBOLS | {name: Symbol(name, nonnegative=True) for name in QUANTITIES}
spread, sup, lp, rkhs, risk = (OF_CLAIMS[name] for name in QUANTITIES)

# The least of the theorems' bounds that apply.
BEST_BOUNDS = {quantity: Symbol(f"{quantity}_bound", nonnegative=True) for quantity in QUANTITIES[:2]}
spread_bound, sup_bound = BEST_BOUNDS.values()

# The mass under P₁ of a region, and its p-th root. Where the two predictors have different regions, it is that of an
# intersection of two, whose own masses are mass1 and mass2.
mass, mass_p, mass1, mass2 = (Symbol(name, nonnegative=True) for name in ("mass", "mass_p", "mass1", "mass2"))
OF_A_REGION = OF_CLAIMS | {s.name: s for s in (sup_bound, mass, mass_p, mass1, mass2)}

# The one argument of a loss: the margin y·t or the residual y − t.
z = Symbol("z", real=True)
