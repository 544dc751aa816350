"""Peak memory of `scan --fix --yes` and `--undo`, for 1,000 and 10,000 objects that all need repair.

Needs minio, boto3 and GNU time.
"""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import runner
from tools.lab import program, sniffgate
from tools.store import KEYS, Store, minio


def fill(store: Store, bucket: str, count: int) -> None:
    def put(number: int) -> int:
        fields = {"content-type": "text/html", "x-amz-meta-uploader": str(number)}
        return store.ask("PUT", f"/{bucket}/{number}.html", fields, b"<html>").status

    store.client.create_bucket(Bucket=bucket)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(put, range(count))) == {200}


def measure(command: list[str], directory: str) -> str:
    """A child of this process would count the memory that it shares with us before it becomes the program."""
    timed = [program("time"), "--format=%M", *command]
    result = subprocess.run(timed, env=KEYS, cwd=directory, check=True, capture_output=True, text=True)
    totals = result.stdout.splitlines()[-1].partition(".")[0]
    return f"{totals}: {int(result.stderr.split()[-1]) / 1024:.1f} MiB"


def main() -> None:
    scan = [sniffgate(runner.arguments(__doc__).parse_args().program, release=True), "scan"]
    with minio() as store:
        for count in (1000, 10_000):
            bucket = f"objects-{count}"
            fill(store, bucket, count)
            with tempfile.TemporaryDirectory() as directory:
                print(
                    measure([*scan, f"s3://{bucket}", "--endpoint", store.url, "--fix", "--yes"], directory)
                )
                print(measure([*scan, "--undo", *map(str, Path(directory).iterdir())], directory), flush=True)


if __name__ == "__main__":
    runner.call(main)
