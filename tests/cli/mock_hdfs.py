"""A NameNode and a DataNode that speak WebHDFS, with the habits of Hadoop 2.7."""

import itertools
import json
import posixpath
import re
from urllib.parse import unquote

from cli.mock_http import Request, Response, Server

BLOCK_SIZE = 1 << 20


def json_response(content: object, code: int = 200) -> Response:
    return Response(code, json.dumps(content).encode())


def exception(name: str, message: str = "refused", code: int = 403) -> Response:
    return json_response({"RemoteException": {"exception": name, "message": message}}, code)


def hdfs_path(request: Request) -> str:
    return posixpath.normpath(request.path.removeprefix("/webhdfs/v1"))


class DataNode(Server):
    def __init__(self, namenode: "NameNode") -> None:
        self.namenode = namenode
        self.decodes_twice = True
        super().__init__()

    def answer(self, request: Request) -> Response:
        path, query, files = hdfs_path(request), request.query, self.namenode.files
        if self.decodes_twice:
            path = unquote(path)
        if query["op"] != "CREATE" and path not in files:
            return exception("FileNotFoundException", f"File does not exist: {path}", 404)
        if query["op"] == "OPEN":
            rest = files[path][int(query["offset"]) :]
            return Response(200, rest[: int(query.get("length", len(rest)))])
        if path in self.namenode.stale_sizes:
            return exception("AlreadyBeingCreatedException")
        if query["op"] == "APPEND":
            files[path] += request.body
            return Response()
        if any(path.startswith(f"{file}/") for file in list(files)):
            return exception("FileAlreadyExistsException", "Parent path is not a directory")
        files[path] = request.body  # even of an upload that broke off
        self.namenode.permissions[path] = query["permission"]
        return Response(201)


class NameNode(Server):
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.folders = {"/"}
        self.stale_sizes: dict[str, int] = {}  # of the files that are open for writing
        self.permissions: dict[str, str] = {}
        self.groups: dict[str, str] = {}
        self.ids: dict[str, int] = {}
        self.new_ids = itertools.count(16385)
        self.datanode = DataNode(self)
        super().__init__()
        self.root = f"webhdfs://{self.address}"
        self.settings = {"HADOOP_USER_NAME": "tester"}

    def stop(self) -> None:
        self.datanode.stop()
        super().stop()

    def below(self, folder: str) -> list[str]:
        prefix = folder.rstrip("/") + "/"
        paths = [*self.files, *self.folders - {"/"}]
        return [path[len(prefix) :] for path in paths if path.startswith(prefix)]

    def exists(self, path: str) -> bool:
        return path in self.files or path in self.folders or bool(self.below(path))

    def size(self, path: str) -> int:
        return self.stale_sizes.get(path, len(self.files.get(path, b"")))

    def status(self, path: str, name: str = "") -> dict[str, object]:
        return {
            "blockSize": BLOCK_SIZE,
            "fileId": self.ids.setdefault(path, next(self.new_ids)),
            "group": self.groups.get(path, "staff"),
            "length": self.size(path),
            "pathSuffix": name,
            "permission": self.permissions.get(path, "644"),
            "type": "FILE" if path in self.files else "DIRECTORY",
        }

    def blocks(self, path: str) -> list[dict[str, object]]:
        return [
            {
                "block": {"numBytes": min(BLOCK_SIZE, self.size(path) - start)},
                "locations": [{"hostName": f"node{start // BLOCK_SIZE}"}, {"hostName": "spare"}],
                "startOffset": start,
            }
            for start in range(0, self.size(path), BLOCK_SIZE)
        ]

    def rename(self, path: str, query: dict[str, str]) -> Response:
        target = query["destination"]
        if self.exists(target) and query["renameoptions"] != "OVERWRITE":
            return exception("FileAlreadyExistsException")
        for old in path, *(f"{path}/{rest}" for rest in self.below(path)):
            new = target + old[len(path) :]
            if old in self.folders:
                self.folders ^= {old, new}
            if old in self.files:
                self.files[new] = self.files.pop(old)
            self.permissions[new] = self.permissions.pop(old, "644")
            self.groups[new] = self.groups.pop(old, "staff")
            self.ids[new] = self.ids.pop(old, 0) or next(self.new_ids)
        return Response()

    def delete(self, path: str) -> Response:
        if self.below(path):
            return exception("PathIsNotEmptyDirectoryException")
        existed = self.exists(path)
        self.files.pop(path, None)
        self.folders.discard(path)
        return json_response({"boolean": existed})

    def answer(self, request: Request) -> Response:
        path, query = hdfs_path(request), request.query
        operation = query["op"]
        if re.search(r"//|/\.\.?(/|$)", f"{request.path} {query.get('destination')}"):
            return exception("InvalidPathException", code=400)
        if operation == "DELETE":
            return self.delete(path)
        if operation == "MKDIRS":
            self.folders.add(path)
            self.permissions[path] = query["permission"]
            return json_response({"boolean": True})
        if operation != "CREATE" and not self.exists(path):
            return exception("FileNotFoundException", f"File does not exist: {path}", 404)
        if operation == "GETFILESTATUS":
            return json_response({"FileStatus": self.status(path)})
        if operation == "LISTSTATUS":
            names = {rest.partition("/")[0] for rest in self.below(path)}
            entries = [self.status(posixpath.join(path, name), name) for name in names]
            return json_response({"FileStatuses": {"FileStatus": entries}})
        if operation == "GET_BLOCK_LOCATIONS":
            return json_response({"LocatedBlocks": {"locatedBlocks": self.blocks(path)}})
        if operation == "SETPERMISSION":
            self.permissions[path] = query["permission"]
            return Response()
        if operation == "SETOWNER":
            self.groups[path] = query["group"]
            return Response()
        if operation == "RENAME":
            return self.rename(path, query)
        if operation == "TRUNCATE":
            self.files[path] = self.files[path][: int(query["newlength"])]
            return json_response({"boolean": False})
        if operation == "OPEN" and int(query["offset"]) >= self.size(path) > 0:
            return exception("IOException", "Offset is out of the range")
        return Response(307, headers={"Location": self.datanode.url + request.target})
