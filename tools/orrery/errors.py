"""What is raised when the program or its library refuses or fails. The message is their own."""


class Error(Exception):
    """Orrery could not do what was asked."""


class InputError(Error, ValueError):
    """A mistake in a file, a param or an argument. Nothing ran."""


class RunError(Error):
    """The model did something impossible, or passed a limit."""
