from tests.cli.conftest import verify  # noqa: F401
