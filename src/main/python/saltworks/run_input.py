"""The files that a run folder starts with."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Union

from saltworks.errors import RefusedError
from saltworks.jsonfile import parse_object, read_bytes, read_job_text, read_text
from saltworks.storage import local_path, scheme

Arguments = Union[Mapping[str, Any], Path, None]
INPUT = "input.json"
RESULT = "result.json"


def to_json(arguments: Mapping[str, Any] | None) -> str:
    if not isinstance(arguments, (Mapping, type(None))):
        raise RefusedError(f"An application's input is a dict, not a {type(arguments).__name__}.")
    try:
        return json.dumps(dict(arguments or {}), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise RefusedError(f"The input is not JSON ({error}). Give dates and the like as text.") from None


def input_files(arguments: Arguments, takes_job: bool, folder: str, shares_disk: bool) -> dict[str, bytes]:
    """By their names in the run folder: input.json, and the files that it names if the driver cannot read them here."""
    if isinstance(arguments, Path):
        text = read_job_text(arguments) if takes_job else read_text(arguments)
        if takes_job and _is_job(text):
            # A job goes by its file, whose name is the default of the job's and the asset's.
            text = to_json({"job": str(arguments.absolute())})
        order = parse_object(text, str(arguments))
    else:
        text = to_json(arguments)
        order = json.loads(text)
        if takes_job and "job" not in order:
            # Or the job would be named after input.json.
            text = to_json({"job": order})

    files = {}
    for member in ("job", "vars") if takes_job and not shares_disk and "job" in order else ():
        given = order.get(member)
        if isinstance(given, str) and not scheme(given) and Path(given).is_file():
            name = f"{member}/{Path(given).name}"
            files[name] = read_bytes(Path(given))
            # Hadoop takes a URI's path as it is written, but a file: URI is percent-decoded.
            order = {**order, member: f"{local_path(folder) or folder}/{name}"}
    return {**files, INPUT: (to_json(order) if files else text).encode()}


def _is_job(text: str) -> bool:
    """What is not JSON may still be a job, such as a .pull file, or a source; the application says what is wrong."""
    try:
        return "job" not in parse_object(text, "")
    except RefusedError:
        return '"job"' not in text or not text.lstrip().startswith(("{", "/"))
