"""What a simulated service raises, and what a simulation raises when it can't finish."""

QUOTA_MESSAGE = "QUOTA_EXCEEDED : Exceeded quota for deleting accounts."


class ServiceError(Exception):
    """The service answered with an error."""


class Refused(ServiceError):
    """The service turned the call away without doing it, so it is safe to repeat."""

    is_refusal = True


class QuotaExceeded(Refused):
    """Too many calls in too short a time."""

    def __init__(self, message: str = QUOTA_MESSAGE, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UserNotFound(ServiceError):
    """There is no such user, perhaps because an earlier call deleted them."""

    @classmethod
    def of(cls, user: object) -> "UserNotFound":
        return cls(f"USER_NOT_FOUND : There is no user {user!r}.")


class Deadlock(RuntimeError):
    """Everything is waiting, and nothing on the virtual clock will end the wait."""


class Endless(RuntimeError):
    """The code kept running without getting anywhere."""


def from_service(error: BaseException | None) -> bool:
    """Whether the service is to blame, for an error or for not answering in time."""
    if isinstance(error, BaseExceptionGroup):
        return all(map(from_service, error.exceptions))
    if isinstance(error, ServiceError | TimeoutError):
        return True
    return error is not None and from_service(error.__cause__)
