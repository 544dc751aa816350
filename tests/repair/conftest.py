"""`scan --fix` and `--undo` against MinIO. Run `pytest tests/repair` after `cargo build`."""

import base64
import itertools

import pytest

from tools.store import minio

from .bucket import Bucket

SETTINGS = {
    # With this, MinIO ruins an object whose type is changed by a plain copy onto itself.
    "MINIO_COMPRESSION_ENABLE": "on",
    "MINIO_KMS_SECRET_KEY": "key1:" + base64.b64encode(bytes(32)).decode(),
}
NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def store():
    with minio(SETTINGS) as store:
        yield store


@pytest.fixture
def new_bucket(store, tmp_path):
    return lambda **options: Bucket(store, f"bucket-{next(NUMBERS)}", tmp_path, **options)


@pytest.fixture
def bucket(new_bucket):
    return new_bucket()


@pytest.fixture(params=["unversioned", "versioned"])
def any_bucket(request, bucket):
    if request.param == "versioned":
        bucket.set_versioning("Enabled")
    return bucket
