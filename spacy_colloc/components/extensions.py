def register_extensions() -> None:
    pass
