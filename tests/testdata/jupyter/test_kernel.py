"""Drives the kernel with Jupyter's own client. TestJupyter registers the kernel, and runs this."""

import os
import signal
import socket
import struct
import tempfile
import unittest
from unittest import mock

import jupyter_kernel_test
import zmq
from jupyter_client.manager import KernelManager
from jupyter_client.session import Session
from jupyter_client.utils import ensure_async

PATIENCE = 120

DEFINE_KERNELS = r'''
(define source "
  kernel void poke(global int *x, long far) { x[far] += 1; printf(\"poked\\n\"); }
  kernel void spin(volatile global int *x) { while (x[0] == 0); }")
(define poke (c-kernel source "poke"))
(define spin (c-kernel source "spin"))
'''


class Protocol(jupyter_kernel_test.KernelTests):
    kernel_name = "clrepl"
    language_name = "racket"
    file_extension = ".clscript"
    code_hello_world = '(displayln "hello, world")'
    code_stderr = '(eprintf "oops")'
    completion_samples = [
        {"text": "(string-upc", "matches": {"string-upcase", "string-upcase!"}},
        {"text": "1\n,apr", "matches": {",apropos"}},
    ]
    complete_code_samples = ["1", "(+ 1\n2)", ",help", ",go\nfunc f() {}"]
    incomplete_code_samples = ["(+ 1", '"open', ",go\nfunc f() {"]
    invalid_code_samples = ["(+ 1]"]
    code_page_something = "?map"
    code_generate_error = "(car 1)"
    code_execute_result = [
        {"code": "(* 6 7)", "result": "42"},
        {"code": ",go\n1 << 10", "result": "1024"},
        {"code": "(info 'float3)", "mime": "text/html"},
    ]
    code_display_data = [
        {"code": "(show '(1 4 9))", "mime": "image/png"},
        {"code": ",info 'float3", "mime": "text/html"},
    ]
    code_history_pattern = "(* 6 ?)"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "array-map"
    code_clear_output = ",clear"

    def execute_helper(self, *args, **options):
        """Waits for each output longer than the suite's tenth of a second, which a busy machine can miss."""
        get_msg = self.kc.iopub_channel.get_msg

        async def patiently(timeout):
            return await ensure_async(get_msg(timeout=PATIENCE))

        with mock.patch.object(self.kc.iopub_channel, "get_msg", patiently):
            return super().execute_helper(*args, **options)


class Notebook(unittest.TestCase):
    """One kernel serves all the tests of a class."""

    options = {}

    @classmethod
    def setUpClass(cls):
        cls.manager = KernelManager(kernel_name="clrepl", **cls.options)
        cls.manager.start_kernel()
        cls.client = cls.manager.client()
        cls.client.start_channels()
        cls.client.wait_for_ready(timeout=PATIENCE)

    @classmethod
    def tearDownClass(cls):
        process = cls.manager.provisioner.process
        cls.client.shutdown()
        status = process.wait(PATIENCE)
        cls.client.stop_channels()
        cls.manager.cleanup_resources()
        assert status == 0, status

    def outputs(self, request):
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request or kind == "execute_input":
                continue
            if kind != "status":
                yield kind, content
            elif content["execution_state"] == "idle":
                return

    def reply(self, request):
        while True:
            message = self.client.get_shell_msg(timeout=PATIENCE)
            if message["parent_header"]["msg_id"] == request:
                return message["content"]

    def run_cell(self, code, status="ok", **options):
        request = self.client.execute(code, **options)
        outputs = list(self.outputs(request))
        self.assertEqual(self.reply(request)["status"], status, outputs)
        return outputs

    def value(self, code):
        return self.run_cell(code)[-1][1]["data"]["text/plain"]

    def text(self, code):
        return "".join(content["text"] for kind, content in self.run_cell(code) if kind == "stream")

    def error(self, code, **options):
        errors = [content for kind, content in self.run_cell(code, "error", **options) if kind == "error"]
        self.assertEqual(len(errors), 1)
        return "\n".join(errors[0]["traceback"])


class Cells(Notebook):
    def test_output_streams_and_an_interrupt_keeps_definitions(self):
        for interrupt in self.manager.interrupt_kernel, lambda: self.manager.signal_kernel(signal.SIGINT):
            request = self.client.execute("(define kept 7) (display 'started) (let loop () (loop))")
            behind = self.client.execute("(set! kept 0)")
            outputs = self.outputs(request)
            self.assertEqual(next(outputs)[1]["text"], "started")
            self.client.kernel_info()
            self.assertTrue(self.client.is_alive())
            interrupt()
            self.assertEqual(self.reply(request)["ename"], "Interrupted")
            self.assertEqual(self.reply(behind)["status"], "aborted")
            self.assertEqual(self.value("kept"), "7")

    def test_an_error_has_its_place_and_trace(self):
        self.run_cell("\n(define (inner v) (+ 1 (car v)))")
        self.assertRegex(self.error("(+ 1 (inner 5))"), r"(?s)In\[\d+\]:2:24: .*car: .*\(define \(inner v\).*in inner")
        self.assertIn("status 3", self.error("(exit 3)"))

    def test_read_line(self):
        request = self.client.execute('(display "name? ") (string-upcase (read-line))')
        self.assertEqual(self.client.get_stdin_msg(timeout=PATIENCE)["msg_type"], "input_request")
        self.client.input("zoë")
        outputs = list(self.outputs(request))
        self.assertEqual((outputs[0][1]["text"], outputs[1][1]["data"]["text/plain"]), ("name? ", '"ZOË"'))
        self.assertIn("cannot ask for input", self.error("(read-line)", allow_stdin=False))
        request = self.client.execute("(read-line)")
        self.client.get_stdin_msg(timeout=PATIENCE)
        self.manager.interrupt_kernel()
        self.assertEqual(self.reply(request)["ename"], "Interrupted")

    def test_much_output_arrives_whole(self):
        self.assertEqual(self.text("(for ([i 100000]) (display \"語 \"))"), "語 " * 100000)
        self.assertEqual(self.text('(void (system "echo child"))'), "child\n")
        self.assertEqual(self.run_cell("(display 1) 2", silent=True), [])

    def test_completion_counts_characters(self):
        reply = self.reply(self.client.complete('"😀é" (string-spl x)', 16))
        self.assertEqual((reply["matches"], reply["cursor_start"], reply["cursor_end"]), (["string-split"], 6, 16))

    def test_a_go_cell_leaves_the_next_in_lisp(self):
        self.error(",go\nmissing")
        self.assertEqual(self.text(',go\nfmt.Fprintln(os.Stdout, "go");'), "go\n")
        self.assertEqual(self.value("(+ 1 2)"), "3")

    def test_text_stays_text_in_html(self):
        html = self.run_cell("(hash '<b> \"<script>&\")")[0][1]["data"]["text/html"]
        self.assertNotRegex(html, "<b>|<script>")
        self.assertIn("&lt;script&gt;&amp;", html)


class Device(Notebook):
    """The kernel is registered with the CPU as its device, since these end the driver."""

    def works(self):
        self.assertEqual(self.text("(define x (array 'int '(0))) (poke x 0)"), "poked\n")
        self.assertEqual(self.value("(array->list x)"), "'(1)")

    def test_crash_and_endless_kernel(self):
        self.run_cell(DEFINE_KERNELS)
        self.works()
        self.assertIn("with the kernel poke in flight", self.error("(poke x (expt 2 44))"))
        self.works()
        request = self.client.execute("(spin (array 'int '(0)))")
        self.assertIn("<progress", next(self.outputs(request))[1]["data"]["text/html"])
        self.manager.interrupt_kernel()
        self.assertEqual(self.reply(request)["ename"], "Interrupted")
        self.works()

    def test_a_cell_does_not_wait_for_a_user_event(self):
        self.run_cell("""(define gate (clCreateUserEvent (current-context)))
                         (clEnqueueMarkerWithWaitList (current-queue) (vector gate))""")
        self.run_cell("(clSetUserEventStatus gate 'CL_COMPLETE)")

    def test_profile_gives_a_table(self):
        outputs = self.run_cell(",profile (array->list (array-zeros 'int 4))")
        pages = [content["data"].get("text/html", "") for _, content in outputs if "data" in content]
        self.assertEqual(sum("<thead>" in page for page in pages), 1, outputs)

    def test_tune_gives_progress_and_a_table(self):
        outputs = self.run_cell("(tune ([n '(1 2)]) #:remember? #f (sleep (* n 0.01)))")
        pages = [content["data"].get("text/html", "") for _, content in outputs]
        self.assertIn("<progress", pages[0])
        self.assertIn("update_display_data", [kind for kind, _ in outputs])
        self.assertTrue(any("<table" in page for page in pages), pages)


class Sockets(Notebook):
    """These connect only to the kernel that the class has started."""

    folder = tempfile.TemporaryDirectory()
    options = {"transport": "ipc", "ip": os.path.join(folder.name, "kernel")}

    def connect(self):
        raw = socket.socket(socket.AF_UNIX)
        self.addCleanup(raw.close)
        raw.settimeout(PATIENCE)
        raw.connect(f"{self.manager.ip}-{self.manager.shell_port}")
        return raw

    def dealer(self):
        dealer = zmq.Context.instance().socket(zmq.DEALER)
        self.addCleanup(dealer.close, 0)
        dealer.RCVTIMEO = PATIENCE * 1000
        dealer.connect(f"ipc://{self.manager.ip}-{self.manager.shell_port}")
        return dealer

    def test_wrong_and_repeated_signatures_are_ignored(self):
        self.connect()  # It stays silent, and must hold up nobody.
        self.run_cell("(define n 0)")
        dealer, right = self.dealer(), Session(key=self.manager.session.key)
        Session(key=b"wrong").send(dealer, "execute_request", {"code": "(set! n (+ n 100))"})
        frames = right.serialize(right.msg("execute_request", {"code": "(set! n (+ n 1))"}))
        for sent in frames[:3], frames, frames:
            dealer.send_multipart(sent)
        right.send(dealer, "kernel_info_request", {})
        kinds = [right.recv(dealer, 0)[1]["msg_type"] for _ in range(2)]
        self.assertEqual(kinds, ["execute_reply", "kernel_info_reply"])
        self.assertEqual(self.value("n"), "1")

    def test_a_huge_or_malformed_frame_costs_only_its_connection(self):
        greeting = (b"\xff" + bytes(8) + b"\x7f\x03\x00NULL").ljust(64, b"\0")
        for frame in b"\x06" + struct.pack(">Q", 1 << 50), b"\x04\x08\x05READY\x01a":
            raw = self.connect()
            raw.sendall(greeting + frame)
            while raw.recv(4096):
                pass
        self.assertEqual(self.value("1"), "1")


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    raise SystemExit(not result.wasSuccessful() or bool(result.skipped) or result.testsRun == 0)
