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
    """By their names in the run folder: input.json, and a job's file if the driver cannot read it here."""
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

    job = order.get("job") if takes_job and not shares_disk else None
    if isinstance(job, str) and not scheme(job) and Path(job).is_file():
        name = "job/" + Path(job).name
        # Hadoop takes a URI's path as it is written, but a file: URI is percent-decoded.
        copy = f"{local_path(folder) or folder}/{name}"
        return {name: read_bytes(Path(job)), INPUT: to_json({**order, "job": copy}).encode()}
    return {INPUT: text.encode()}


def _is_job(text: str) -> bool:
    """What is not JSON may still be a job, such as a .pull file; the application says what is wrong with it."""
    try:
        return "job" not in parse_object(text, "")
    except RefusedError:
        return '"job"' not in text
