"""Fills the buckets of `private_bucket.rs`. Each argument is a key, and its object's text too."""

import sys
from pathlib import Path

from tests.real.clients import STORE, s3

SAMPLES = Path(__file__).parents[2] / "crates/sniffgate/src/commands/demo/samples"

store = s3(STORE)
for bucket in ("hidden-name", "other"):
    store.create_bucket(Bucket=bucket)
store.put_object(Bucket="other", Key="a.txt", Body=b"confidential")
store.put_object(Bucket="hidden-name", Key="clip", Body=(SAMPLES / "clip.mp4").read_bytes())
store.put_object(Bucket="hidden-name", Key="large", Body=bytes(range(251)) * 4000)
for key in sys.argv[1:]:
    store.put_object(Bucket="hidden-name", Key=key, Body=key.encode(), Metadata={"owner": "confidential"})
