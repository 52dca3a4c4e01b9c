"""How a study ends early, with the program's exit status for the cause."""


class StudyError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
