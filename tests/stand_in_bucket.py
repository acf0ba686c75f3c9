"""A stand-in for Cloud Storage: flat keys in a local folder, with no folders and no renaming.

usage: stand_in_bucket.py FOLDER ARGUMENT...   runs `dge` with it
"""

import io
import os
import sys
from pathlib import Path
from urllib.parse import quote, unquote

import fsspec
from etils.epath import backend, gpath


class Upload(io.BytesIO):
    def __init__(self, bucket, key):
        super().__init__()
        self.bucket, self.key = bucket, key

    def close(self):
        if not self.closed:
            self.bucket.before_change(self.key)
            scratch = self.bucket.folder.with_name(f"upload-{os.getpid()}-{id(self)}")
            scratch.write_bytes(self.getvalue())
            scratch.replace(self.bucket.file(self.key))
        super().close()


class Bucket(fsspec.AbstractFileSystem):
    protocol, cachable = "gs", False

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)

    def before_change(self, key):
        """For a test to replace."""

    def names(self):
        return sorted(unquote(file.name) for file in self.folder.iterdir())

    def file(self, key):
        return self.folder / quote(self._strip_protocol(key), safe="")

    def ls(self, path, detail=True, **_):
        path, found = self._strip_protocol(path), {}
        for key in self.names():
            if key == path or key.startswith(f"{path}/"):
                name = "/".join(key.split("/")[: path.count("/") + 2])
                found[name] = {"name": name, "size": 0, "type": "file" if name == key else "directory"}
        if not found:
            raise FileNotFoundError(path)
        return list(found.values() if detail else found)

    def _open(self, path, mode="rb", **_):
        return io.BytesIO(self.file(path).read_bytes()) if mode == "rb" else Upload(self, path)

    def _rm(self, path):
        self.before_change(path)
        self.file(path).unlink(missing_ok=True)


def install(folder, replace=setattr):
    """Both of epath's ways to Google are replaced, so nothing can leave this machine."""
    bucket = Bucket(folder)
    replace(gpath, "_is_tf_installed", lambda: False)
    replace(backend.fsspec_backend, "_get_filesystem", lambda name: bucket)
    return bucket


if __name__ == "__main__":
    from dge_jax.cli import main

    install(sys.argv[1])
    sys.exit(main(sys.argv[2:]))
