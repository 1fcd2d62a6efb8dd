"""How GitHub treats the name of a label."""


def folded(name: str) -> str:
    """What GitHub tells labels apart by."""
    return name.strip().lower()


def is_addressable(name: str) -> bool:
    """Whether the name can stand in a request's path."""
    return folded(name) not in ("", ".", "..")
