"""The sizes past which input is refused. docs/limits.md lists them for users."""

MAX_CHARACTERS = 200_000
MAX_NESTING = 60
MAX_DIGITS = 1_000
MAX_EXPONENT = 10_000
MAX_DIMENSION = 100_000
MAX_FACTORS = 500  # of a product domain
MAX_POINTS = 2_000
MAX_VALUES = 2_000_000  # numbers held while the points of a counterexample are evaluated
MAX_STEPS = 50_000
MAX_ARGUMENTS = 2_000  # of one step
MAX_CASES = 1_000
MAX_HINTS = 20
MAX_RESULT_CHARACTERS = 5_000_000
