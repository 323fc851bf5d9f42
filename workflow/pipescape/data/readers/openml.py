"""OpenML, through its client. The client downloads; the file is then read like any other."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partialmethod
from pathlib import Path
from typing import Any
from unittest.mock import patch
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

import minio
import openml
import requests
import urllib3
from openml import exceptions

from pipescape.data.raw import RawTable
from pipescape.data.readers.files import read_file
from pipescape.data.spec import DatasetSpec
from pipescape.errors import UserError

SILENCE_SECONDS = 20.0
ATTEMPTS = 3


def read_openml(spec: DatasetSpec, server: str) -> RawTable:
    """The dataset from the client's cache, or from the server if the cached copy is unusable."""
    with _client(server), _explained(server):
        dataset: Any = openml.datasets.get_dataset(str(spec.openml))
        _check_active(dataset.id)
        table = None
        if any(_cache_folder(dataset.id).glob("dataset*")):
            with suppress(UserError):
                table = _read(dataset.id, spec, refresh=False)
        table = table or _read(dataset.id, spec, refresh=True)

    table.target = dataset.default_target_attribute
    if spec.target is None and (table.target is None or "," in table.target):
        raise UserError("OpenML names no single target for it. Name one with `target`.")
    for name in dataset.ignore_attribute or ():
        table.left_out[name] = "OpenML ignores it"
    if dataset.row_id_attribute:
        table.left_out[dataset.row_id_attribute] = "row id"
    if dataset.id != spec.openml:
        table.notes.append(f"This is OpenML's dataset {dataset.id}, version {dataset.version}.")
    return table


def _read(dataset_id: int, spec: DatasetSpec, *, refresh: bool) -> RawTable:
    dataset: Any = openml.datasets.get_dataset(
        dataset_id, download_data=True, force_refresh_cache=refresh
    )
    path = Path(dataset.parquet_file or dataset.data_file)
    # The client checks a download, but never its cache. A cut-off Parquet file fails to open.
    if path.suffix == ".arff" and dataset.md5_checksum:
        digest = hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
        if digest != dataset.md5_checksum:
            raise UserError(f"{path} does not match OpenML's checksum.")
    return read_file(path, spec)


def _cache_folder(dataset_id: int) -> Path:
    return Path(openml.config.get_cache_directory(), "datasets", str(dataset_id))


def _check_active(dataset_id: int) -> None:
    """The client ignores the status, and would serve data that OpenML has withdrawn."""
    description = ElementTree.parse(_cache_folder(dataset_id) / "description.xml")
    if description.findtext("{*}status") == "deactivated":
        raise UserError("OpenML has deactivated it. Give the id of an active version.")


@contextmanager
def _client(server: str) -> Iterator[None]:
    """Point the client at the server, and give its requests the timeout that it has no key for."""
    storage_client = minio.Minio

    def impatient_storage(*, http_client: Any = None, **settings: Any) -> minio.Minio:
        pool = http_client or urllib3.PoolManager()
        pool.connection_pool_kw |= {"timeout": SILENCE_SECONDS, "retries": urllib3.Retry(0)}
        return storage_client(http_client=pool, **settings)

    request = partialmethod(requests.Session.request, timeout=SILENCE_SECONDS)
    settings: dict[str, Any] = {"retry_policy": "human", "connection_n_retries": ATTEMPTS}
    with (
        patch.multiple(openml.config, server=server.rstrip("/"), **settings),
        patch.object(requests.Session, "request", request),
        patch.object(minio, "Minio", impatient_storage),
    ):
        yield


@contextmanager
def _explained(server: str) -> Iterator[None]:
    """The client's failures in words of our own: its messages hold URLs with the user's API key."""
    later = "Try again later, or download the file and give its `path`."
    try:
        yield
    except exceptions.OpenMLPrivateDatasetError:
        raise UserError("it is private. Put its owner's API key in OpenML's config.") from None
    except (exceptions.OpenMLServerNoResult, RuntimeError):
        raise UserError(f"{server} knows no active dataset of this id or name.") from None
    except exceptions.OpenMLHashException:
        raise UserError(f"the download does not match OpenML's checksum. {later}") from None
    except exceptions.OpenMLServerException as error:
        raise UserError(f"{server} answered {error.message!r} ({error.code}). {later}") from None
    except (exceptions.OpenMLServerError, minio.error.MinioException, ExpatError, KeyError):
        raise UserError(f"{server} sent an error page instead of the dataset. {later}") from None
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise UserError(f"{server} was silent for {SILENCE_SECONDS:g} seconds. {later}") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError):
        raise UserError(
            f"{server} cannot be reached, or broke off. Check the network and the server's "
            "address, or download the file and give its `path`."
        ) from None
    except OSError as error:
        raise UserError(f"OpenML's cache cannot be written: {error}.") from None
