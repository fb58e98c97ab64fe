"""What a solver raises instead of an answer that it cannot certify."""


class SolverError(RuntimeError):
    """No answer passed its check within the solver's limits."""


class UnboundedError(SolverError):
    """Without a discount, the total reward is infinite or undefined."""
