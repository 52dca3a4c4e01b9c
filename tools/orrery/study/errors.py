"""The ways in which a study ends early, each with the program's exit code for it."""

FAULT, USAGE, RUNS_FAILED, STOPPED = 1, 2, 3, 75


class StudyError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
