"""s3:// against a mock."""

import signal
import subprocess

from cli.harness import SEQTOOL
from cli.mock_http import Response, clean_environment
from cli.mock_s3 import S3Server, s3_error, xml
from cli.remote_cases import RemoteTest, StorageCases, text_records

SEVERAL_PARTS = text_records(90_000)


def completes(request):
    return request.method == "POST" and "uploadId" in request.query


class S3Test(StorageCases, RemoteTest):
    def setUp(self):
        super().setUp()
        self.server = self.start(S3Server())
        self.root = self.server.root
        self.settings |= self.server.settings

    def stored(self):
        return sorted(path[1:] for path in self.server.files)

    def fails_to_write(self, lines, saying):
        self.fails("write", "--layout", "none", "-o", "s3://test/f", stdin=lines, saying=saying)
        self.assertEqual(self.server.uploads, {})

    def test_append_is_refused_by_name(self):
        self.fails("write", "--append", "-o", "s3a://test/f", saying="S3 cannot append")

    def test_a_name_that_would_spoil_listings_is_refused(self):
        self.fails("write", "-o", "s3n://test/a\1", saying="control character")

    def test_folders_above_may_be_markers_or_out_of_bounds(self):
        self.server.files["/a/b"] = b""
        refusal = s3_error(403, "AccessDenied")
        self.server.intercept = lambda request: refusal if request.path == "/test/a" else None
        self.write("s3://test/a/b/c", b"k\tv\n")
        self.assertEqual(self.stored(), ["a/b", "a/b/c"])

    def test_folder_markers_are_not_files(self):
        for name in "t/a", "t//b", "t/sub/c":
            self.write(f"s3://test/{name}", b"k\tv\n")
        markers = "/t", "/t/", "/t/empty/", "/t/sub", "/t/sub_$folder$"
        self.server.files |= dict.fromkeys(markers, b"")
        self.assertEqual(self.seqtool("cat", "s3://test/t"), b"k\tv\n" * 3)

    def test_an_empty_object_is_no_missing_one(self):
        self.server.files["/f"] = b""
        for url in "s3://test/f", "s3://test":
            self.fails("info", url, saying="/f: .*empty")

    def test_a_listing_that_goes_nowhere_is_an_error(self):
        for page in (
            "",
            "<IsTruncated>true</IsTruncated><NextContinuationToken>1</NextContinuationToken>",
        ):
            self.server.intercept = lambda _, page=page: xml("ListBucketResult", page)
            self.fails("cat", "s3://test/t/", saying="neither ends nor goes on")

    def test_without_keys_access_is_anonymous(self):
        self.write("s3://test/f", b"k\tv\n")
        del self.settings["AWS_ACCESS_KEY_ID"]
        self.fails("cat", "s3://test/f", saying="only one of AWS_ACCESS_KEY_ID and")
        del self.settings["AWS_SECRET_ACCESS_KEY"]
        self.fails("cat", "s3://test/f", saying="without AWS_ACCESS_KEY_ID.*AccessDenied")
        self.server.is_public = True
        self.assertEqual(self.seqtool("cat", "s3://test/f"), b"k\tv\n")

    def test_a_session_token_is_signed_and_never_shown(self):
        self.settings["AWS_SESSION_TOKEN"] = token = "hunter2/" * 100
        self.write("s3://test/f", b"k\tv\n")
        self.assertEqual({r.headers["x-amz-security-token"] for r in self.server.requests}, {token})
        self.server.intercept = lambda _: s3_error(400, "InvalidToken", f"bad token {token}")
        self.fails("cat", "s3://test/f", saying=r"InvalidToken: bad token \*\*\*$")
        self.settings["AWS_SESSION_TOKEN"] = "a\r\nx-amz-acl: public-read"
        self.fails("cat", "s3://test/f", saying="AWS_SESSION_TOKEN holds a control character")

    def test_another_region_is_named_and_not_visited(self):
        elsewhere = self.start(S3Server())
        headers = {"x-amz-bucket-region": "ap-south-1", "Location": f"{elsewhere.url}/test/f"}
        self.server.intercept = lambda _: Response(307, headers=headers)
        self.fails("cat", "s3://test/f", saying="set AWS_REGION=ap-south-1")
        self.assertEqual(elsewhere.requests, [])

    def test_an_upload_that_fails_inside_a_200_is_aborted(self):
        self.server.intercept = lambda r: s3_error(200, "InternalError") if completes(r) else None
        self.fails_to_write(SEVERAL_PARTS, "gave up after 3 attempts: InternalError")
        self.assertEqual(self.stored(), [])

    def test_a_failed_part_is_sent_again(self):
        faults = [Response(0), s3_error(503, "SlowDown")]
        self.server.intercept = lambda r: faults.pop() if faults and r.method == "PUT" else None
        self.write("s3://test/f", SEVERAL_PARTS)
        self.assertEqual((faults, self.seqtool("cat", "s3://test/f")), ([], SEVERAL_PARTS))

    def test_an_object_that_appears_meanwhile_is_kept(self):
        def appear(request):
            if request.method == "PUT":
                self.server.files["/f"] = b"theirs"

        self.server.intercept = appear
        for lines in b"k\tv\n", SEVERAL_PARTS:
            self.server.files.clear()
            self.fails_to_write(lines, "exists already")
            self.assertEqual(self.server.files, {"/f": b"theirs"})

    def race(self, moment, rival):
        """Calls `rival` just before the first request for which `moment` holds."""

        def step_in(request):
            if moment(request):
                self.server.intercept = lambda _: None
                rival()

        self.server.files.clear()
        self.server.intercept = step_in

    def test_of_two_jobs_on_one_folder_only_one_writes_or_removes(self):
        jobs = {}
        for name in "first", "second":
            self.write(name, f"k\t{name}\n".encode())
            jobs[name] = "convert", name, "--parts=1", "-o", "s3://test/out"
        whole = ["out/_SUCCESS", "out/part-r-00000"]
        for force in [], ["--force"]:
            # The second runs from start to end when the first has just found no folder.
            self.race(lambda r: r.method == "PUT", lambda: self.seqtool(*jobs["second"]))
            self.fails(*jobs["first"], *force, saying="s3://test/out: .*exists already")
            self.assertEqual(self.stored(), whole)
            self.assertEqual(self.seqtool("cat", "s3://test/out"), b"k\tsecond\n")

        self.race(lambda r: "part-" in r.path, lambda: self.attempt(*jobs["second"]))
        self.seqtool(*jobs["first"])
        self.assertEqual(self.stored(), whole)
        self.assertEqual(self.seqtool("cat", "s3://test/out"), b"k\tfirst\n")

        theirs = {"/out/.seqfile-claim.tmp": b"", "/out/part-r-00000": b"theirs"}
        self.race(lambda r: r.method == "PUT", lambda: self.server.files.update(theirs))
        self.fails(*jobs["first"], saying="s3://test/out: another job is writing this folder")
        self.assertEqual(self.server.files, theirs)

    def test_an_outcome_that_cannot_be_learnt_is_called_so(self):
        def go_down(_):
            return Response(503) if any(r.method == "PUT" for r in self.server.requests) else None

        self.server.intercept = go_down
        self.fails_to_write(b"k\tv\n", "cannot tell whether this was stored")

    def test_a_server_without_conditional_writes(self):
        refusal = s3_error(501, "NotImplemented")
        self.server.intercept = lambda r: refusal if "if-none-match" in r.headers else None
        self.write("s3://test/f", b"k\tv\n")
        self.assertEqual(self.stored(), ["f"])

    def test_a_signal_aborts_the_upload(self):
        def interrupt(request):
            if "partNumber" in request.query:
                process.terminate()
                return Response(0, stalls=True)

        self.local_file(SEVERAL_PARTS)
        self.server.intercept = interrupt
        command = [SEQTOOL, "merge", self.folder / "local.seq", "-o", "s3://test/f"]
        with subprocess.Popen(command, env=clean_environment(**self.settings)) as process:
            self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.assertEqual((self.stored(), self.server.uploads), ([], {}))
