"""Sets a store up for `rotation.rs`, and writes temporary keys from its STS to a file, as JSON.

usage: rotation.py COUNT FILE

MinIO's keys live for 15 minutes at least, and cannot be revoked. So key N may read the object only while its
tag `oldest` is at most N, and anyone may set that tag.
"""

import json
import sys
from pathlib import Path

from tests.real.clients import STORE, s3, session

store, sts = s3(STORE), session().client("sts", endpoint_url=f"http://{STORE}")


def allow(action: str, **more: object) -> str:
    statement = {"Effect": "Allow", "Action": action, "Resource": "arn:aws:s3:::files/*", **more}
    return json.dumps({"Version": "2012-10-17", "Statement": [statement]})


def key(number: int) -> list[str]:
    condition = {"StringEquals": {"s3:ExistingObjectTag/oldest": [str(each) for each in range(number + 1)]}}
    found = sts.assume_role(
        RoleArn="arn:minio:iam:::role/unused",
        RoleSessionName="rotation",
        Policy=allow("s3:GetObject", Condition=condition),
    )["Credentials"]
    return [found["AccessKeyId"], found["SecretAccessKey"], found["SessionToken"]]


store.create_bucket(Bucket="files")
store.put_object(Bucket="files", Key="a.txt", Body=b"text", Tagging="oldest=0")
store.put_bucket_policy(Bucket="files", Policy=allow("s3:PutObjectTagging", Principal="*"))
Path(sys.argv[2]).write_text(json.dumps([key(number) for number in range(int(sys.argv[1]))]))
