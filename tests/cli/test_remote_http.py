"""http:// and https://, and what all remote reading shares."""

import base64
import gzip
import shutil
import signal
import ssl
import subprocess
import threading
import unittest

from cli.harness import SEQTOOL
from cli.mock_http import Response, WebServer, clean_environment, serve_range
from cli.remote_cases import RemoteTest, text_records

LINES = text_records(40_000)


class HttpTest(RemoteTest):
    def setUp(self):
        super().setUp()
        self.server = self.start(WebServer())
        self.content = self.server.files["/f"] = self.local_file(LINES)
        self.url = f"{self.server.url}/f"

    def test_a_whole_file_takes_few_requests(self):
        self.assertEqual(self.seqtool("cat", self.url), LINES)
        self.assertLessEqual(len(self.server.requests), 3)
        self.assertLess(self.server.bytes_offered, len(self.content) + 100)
        self.assertEqual(self.server.connections, 1)

    def test_a_body_in_chunks_is_whole_only_with_its_last(self):
        pieces = (self.content[at : at + 50_000] for at in range(0, len(self.content), 50_000))
        body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
        response = Response(
            200, body + b"0\r\n\r\n", {"Transfer-Encoding": "chunked"}, framed=False
        )
        self.server.intercept = lambda _: response
        self.assertEqual(self.seqtool("cat", self.url), LINES)
        response.body = body
        self.fails("cat", self.url, saying="gave up after 3")

    def test_a_split_fetches_little_but_its_range(self):
        arguments = "cat", "--range", "2000000:3000000"
        self.assertEqual(self.seqtool(*arguments, self.url), self.seqtool(*arguments, "local.seq"))
        self.assertLessEqual(len(self.server.requests), 5)
        self.assertLess(self.server.bytes_offered, 1_250_000)

    def test_many_small_files_share_connections(self):
        self.server.files["/é f"] = self.local_file(b"k\tv\n")
        urls = [f"{self.server.url}/é f", f"{self.server.url}/%C3%A9%20f"] * 100
        self.assertEqual(self.seqtool("cat", "-T", 4, *urls), b"k\tv\n" * 200)
        self.assertLessEqual(self.server.connections, 4 + 1)  # the workers and the main thread

    def test_a_server_that_ignores_ranges(self):
        self.server.intercept = lambda _: Response(200, self.content)
        self.assertEqual(self.cat_splits(self.plan("--count", 3, self.url)), LINES)

    def test_a_body_without_a_length_is_not_trusted_to_be_whole(self):
        self.server.intercept = lambda _: Response(200, self.local_file(b"k\tv\n"), framed=False)
        self.fails("cat", self.url, saying="gave no length")

    def test_a_read_resumes_where_it_failed_as_long_as_it_gains(self):
        def cut(request):
            response = serve_range(request, self.content)
            response.cut_at = 1_000_000
            return response

        self.server.intercept = cut
        self.assertEqual(self.seqtool("cat", self.url), LINES)
        starts = [int(r.headers["range"][6:].split("-")[0]) for r in self.server.requests[2:]]
        self.assertEqual(starts, list(range(65536, len(self.content), 1_000_000)))

    def test_a_body_shorter_than_its_range_is_not_the_end(self):
        def empty(request):
            response = serve_range(request, self.content)
            response.body = b"" if len(self.server.requests) > 2 else response.body
            return response

        self.server.intercept = empty
        self.fails("cat", self.url, saying="offset 65536: .*stops short")

    def test_a_short_body_is_not_the_end_of_a_file_of_unknown_size(self):
        def shorten(request):
            response = serve_range(request, LINES)
            if response.code == 206:
                response.headers["Content-Range"] = response.headers["Content-Range"].replace(
                    f"/{len(LINES)}", "/*"
                )
                response.body = response.body[:1_000_000]
            return response

        self.server.intercept = shorten
        self.seqtool("compress", self.url, "-o", "copy.gz")
        self.assertEqual(gzip.decompress(self.load("copy.gz")), LINES)

    def test_a_wrong_range_is_refused(self):
        self.server.intercept = lambda _: Response(206, b"x", {"Content-Range": "bytes 5-5/9"})
        self.fails("cat", self.url, saying="another range")

    def test_a_file_that_changes_is_an_error(self):
        for other in self.content[:-1] + b"!", self.content[:100]:
            self.server.requests.clear()
            self.server.intercept = lambda request, other=other: (
                serve_range(request, other) if len(self.server.requests) > 2 else None
            )
            self.fails("cat", self.url, saying="changed while it was being read")

    def test_a_file_that_goes_away_is_an_error(self):
        self.server.intercept = lambda _: Response(404) if len(self.server.requests) > 2 else None
        self.fails("cat", self.url, saying="went away while it was being read")

    def test_a_login_stays_with_its_host_and_out_of_messages(self):
        other = self.start(WebServer())
        other.files["/f"] = self.content
        url = f"http://ann:hunter2@{self.server.address}/f?signature=hunter3"
        for target in f"{other.url}/f", f"//{other.address}/f":
            self.server.intercept = lambda _, t=target: Response(302, headers={"Location": t})
            self.assertEqual(self.seqtool("cat", url), LINES)
        login = "Basic " + base64.b64encode(b"ann:hunter2").decode()
        self.assertEqual({r.headers["authorization"] for r in self.server.requests}, {login})
        self.assertEqual({r.headers.get("authorization") for r in other.requests}, {None})

    def test_no_verb_shows_a_secret(self):
        url = f"http://ann:hunter2@{self.server.address}/f?a=hunter3/b&c=hunter4"
        verbs = [["cat"], ["info"], ["info", "--json"], ["count"], ["verify"], ["decompress"]]
        verbs += [
            [verb, "--force", "-o", "out"] for verb in ("recover", "merge", "convert", "sort")
        ]
        small = self.local_file(text_records(10))
        for content in small, small[:-3], b"\0foreign", None:
            self.server.files = {"/f": content} if content else {}
            for arguments in *([*verb, url, url] for verb in verbs), ["merge", url, "-o", url]:
                result = self.attempt(*arguments)
                self.assertNotIn(b"hunter", result.stdout + result.stderr, arguments)

    def test_a_proxys_password_is_not_shown(self):
        self.settings["http_proxy"] = f"htp://ann:hunter2@{self.server.address}"
        result = self.run_seqtool("cat", self.url, status=1)
        self.assertRegex(result.stderr.decode(), r"proxy.*\*\*\*")
        self.assertNotIn(b"hunter", result.stderr)

    def test_a_query_does_not_hide_the_extension(self):
        for name in "f.deflate", "f.snappy":
            self.seqtool("compress", "-", "-o", name, stdin=LINES)
            self.server.files[f"/{name}"] = self.load(name)
            self.assertEqual(self.seqtool("cat", f"{self.server.url}/{name}?a=b/_c.gz"), LINES)

    def test_a_malformed_url_does_not_spoil_the_next(self):
        def misdirect(request):
            if request.path == "/bad" and len(self.server.requests) > 2:
                return Response(302, headers={"Location": "http://127.0.0.1:99999/"})

        self.server.files["/bad"] = self.content
        self.server.intercept = misdirect
        result = self.run_seqtool("verify", "-T", 1, f"{self.server.url}/bad", self.url, status=1)
        self.assertRegex(result.stderr.decode(), "/bad: .*URL")
        self.assertRegex(result.stdout.decode(), "/f.*ok")

    def test_bad_redirects(self):
        for target, words in (self.url, "more than 10"), ("file:///dev/null", "not to an HTTP URL"):
            self.server.intercept = lambda _, t=target: Response(302, headers={"Location": t})
            self.fails("cat", self.url, saying=words)

    def test_what_cannot_work_is_refused_by_name(self):
        self.fails("cat", f"{self.url}2", saying="/f2: the server answers 404 Not Found")
        self.assertEqual(len(self.server.requests), 1)
        self.fails("write", "-o", self.url, saying="http:// storage cannot be written to")
        self.fails("cat", self.url + "x" * 20_000, saying="too long")
        self.settings["SEQFILE_REMOTE_TIMEOUT"] = "soon"
        self.fails("cat", self.url, saying="SEQFILE_REMOTE_TIMEOUT takes a number")

    def test_a_signal_ends_a_wait(self):
        asked = threading.Event()
        self.server.intercept = lambda _: asked.set() or Response(0, stalls=True)
        with subprocess.Popen(
            [SEQTOOL, "convert", self.url, "-o", "out"],
            cwd=self.folder,
            env=clean_environment(SEQFILE_REMOTE_TIMEOUT="3600"),
        ) as process:
            asked.wait(60)
            process.terminate()
            self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.assertEqual(self.names(), ["local.seq"])

    @unittest.skipUnless(shutil.which("openssl"), "needs openssl to make a certificate")
    def test_tls_is_verified(self):
        key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        options = "-x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        command = ["openssl", "req", *options.split(), "-keyout", key, "-out", certificate]
        subprocess.run(command, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        secure = self.start(WebServer(context))
        secure.files["/f"] = self.content
        self.fails("cat", f"{secure.url}/f", saying="certificate")
        self.settings["CURL_CA_BUNDLE"] = str(certificate)
        self.assertEqual(self.seqtool("cat", f"{secure.url}/f"), LINES)
        self.fails("cat", f"https://localhost:{secure.server_port}/f", saying="subject name")
        secure.intercept = lambda _: Response(302, headers={"Location": self.url})
        self.fails("cat", f"{secure.url}/f", saying="from HTTPS to plain HTTP")
