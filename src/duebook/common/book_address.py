"""Which book an address names, however it is spelled."""

import os
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path


def parameters_of(address: str, environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The parameters of a PostgreSQL address, with what PGHOST and the like add to it."""
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.pq import Conninfo

    from_variables = {
        option.keyword.decode(): environment.get(option.envvar.decode())
        for option in Conninfo.get_defaults()
        if option.envvar
    }
    found = from_variables | conninfo_to_dict(address)
    return {key: str(value) for key, value in found.items() if value}


def fingerprint(database: str) -> str:
    """A hash that is equal for two addresses of one book, and ignores any password."""
    if "://" in database:
        parameters = parameters_of(database)
        place = [parameters.get(key) for key in ("service", "host", "port", "dbname", "options")]
    else:
        place = [Path(database).resolve()]
    return sha256(os.fsencode(str(place))).hexdigest()
