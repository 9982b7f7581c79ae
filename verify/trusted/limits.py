"""Input past these limits is refused before any work is done. docs/limits.md lists them."""

DIGITS = 10_000
DECIMAL_EXPONENT = 1_000
NUMBER_LENGTH = 25_000
FORMULA_LENGTH = 2_000
FORMULA_DEPTH = 100
FORMULA_POWER = 1_000
LOSS_PARAMETERS = 4
LOSS_PIECES = 32
LOSS_DEGREE = 24
LOSS_SECONDS = 25
THEOREMS = 200
PREMISES = 64
DERIVE_SECONDS = 60
MATCHING_SECONDS = 30
KERNEL_DEPTH = 32
KERNEL_PARTS = 1_000
KERNEL_DEGREE = 100
WENDLAND_DIMENSION = 2_000
TABLE_SIZE = 200
MATRIX_SIZE = 4_096
REGIONS = 64
REGION_CELLS = 4_096
EXPERIMENTS = 20_000
REFERENCE_BYTES = 256 * 2**20
MEMORY_BYTES = 8 * 2**30
# In values of a kernel, a few microseconds each. A count, unlike a clock, gives the same result on every run.
SEARCH_BUDGET = 6_000_000
# The same for the search in float64, at some tens of nanoseconds each.
COVER_BUDGET = 400_000_000
LARGE_ROWS = 200_000  # of a problem whose Gram matrix is never held
AUDIT_ENTRIES = 150_000_000  # of the kernel between the rows and all inputs
AUDIT_RANGE = 10**9  # the ratio of a range's ends
AUDIT_BYTES = 2 * 2**30  # of a stored audit. A budget whose proof might be longer is cut
