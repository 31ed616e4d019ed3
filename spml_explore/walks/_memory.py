"""Refusing work that would not fit in memory, before anything is allocated."""

from spml_explore.data import InputError


def check_fits(what: str, n_floats: float, max_gigabytes: float, remedy: str) -> None:
    gigabytes = 8 * n_floats / 1e9
    if gigabytes > max_gigabytes:
        raise InputError(
            f"{what} would need {gigabytes:,.3g} GB of memory, and the limit (max_gigabytes) is "
            f"{max_gigabytes:g}. {remedy}"
        )
