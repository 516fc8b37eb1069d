"""For tests whose fixtures would run them on each database, where that proves nothing more."""

import pytest

on_sqlite = pytest.mark.parametrize("address", ["sqlite"], indirect=True)
